# SPDX-License-Identifier: GPL-3.0-or-later
# An unchanged Meson project.
source "$TESTSUITE/lib/test.sh"
need meson ninja

CC=gangway-gcc succeeds meson setup . "$TESTSUITE/gangway.sh/build/inputs/project"
succeeds ninja
launches 2 ./openmp
