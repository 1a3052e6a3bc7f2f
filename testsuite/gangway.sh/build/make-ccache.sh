# SPDX-License-Identifier: GPL-3.0-or-later
# An unchanged Makefile, with objects that come from ccache.
source "$TESTSUITE/lib/test.sh"
need ccache
cp -r --no-preserve=mode "$TESTSUITE/gangway.sh/build/inputs" .
# DejaGnu sets this.
unset CCACHE_DISABLE
export CCACHE_DIR=$PWD/cache CC='ccache gangway-gcc'

succeeds make -C inputs/project
succeeds make -C inputs/project --always-make
prints "(direct|preprocessed)_cache_hit\s+2$" ccache --print-stats
launches 2 inputs/project/main
