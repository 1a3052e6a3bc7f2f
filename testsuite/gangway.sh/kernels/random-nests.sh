# SPDX-License-Identifier: GPL-3.0-or-later
# shellcheck shell=bash
# Random affine nests agree with the serial build.  FIRST_SEED and NESTS choose others.
# time limit: 300 s
source "$TESTSUITE/lib/test.sh"

"$TESTSUITE/gangway.sh/kernels/inputs/random-nests" "${FIRST_SEED:-0}" "${NESTS:-30}" >nests.c
"$HOST_GCC" nests.c -o serial
./serial >expected
for option in -fopenacc -fgangway-auto=always; do
  prints 'nest is rescheduled' gangway-gcc -O1 "$option" -fopt-info-omp nests.c
  GANGWAY_TRACE=1 ./a.out >got 2>output
  output_has 'launch .*vector_length=[0-9]{2}'
  diff expected got
done
