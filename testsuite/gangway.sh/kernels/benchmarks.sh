# SPDX-License-Identifier: GPL-3.0-or-later
# shellcheck shell=bash
# The affine benchmarks give the serial checksum at small sizes, with no nest left sequential.
# time limit: 300 s
source "$TESTSUITE/lib/test.sh"

bench=$SOURCE/bench
"$bench/build" programs serial "$HOST_GCC" "$bench/affine"
succeeds "$bench/build" programs kernels 'gangway-gcc -fopenacc -fopt-info-omp' "$bench/affine"
output_lacks 'stays sequential'
succeeds "$bench/build" programs auto 'gangway-gcc -fgangway-auto=always -fopt-info-omp' \
  "$bench/affine"
for file in "$bench"/affine/*; do
  output_has "$(basename "$file"):.*nest is rescheduled"
done
"$bench/compare" programs serial small
