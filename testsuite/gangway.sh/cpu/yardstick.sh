#!/bin/bash
# SPDX-License-Identifier: GPL-3.0-or-later
# In both models, and with warps in a mixed order, the yardstick is right and gives no finding.
# time limit: 300 s
# shellcheck source=testsuite/lib/test.sh
source "$TESTSUITE/lib/test.sh"
export GANGWAY_CHECK=1 GANGWAY_CPU_SEED=7

bench=$SOURCE/bench
"$bench/build" . serial "$HOST_GCC" "$bench/programs"
"$bench/build" . acc 'gangway-gcc -O2 -fopenacc' "$bench/programs"
"$bench/build" . omp 'gangway-gcc -O2 -fopenmp' "$bench/programs"
GANGWAY_PROFILE=$PWD/%p.json "$bench/compare" programs serial small
[[ $(grep -l '"cat":"kernel"' ./*.json | wc -l) == 28 ]] || fail "some program launched no kernel"
