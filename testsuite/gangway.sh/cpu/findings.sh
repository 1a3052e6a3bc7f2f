#!/bin/bash
# SPDX-License-Identifier: GPL-3.0-or-later
# GANGWAY_CHECK finds each planted bug, at its line.
# shellcheck source=testsuite/lib/test.sh
source "$TESTSUITE/lib/test.sh"
export GANGWAY_CHECK=1

# place MARK: a pattern for the line whose comment ends with MARK, or lists it.
place() {
  echo "${file##*/}:$(grep -n -E "(//|!) (.*, )?$1(,|$)" "$file" | cut -d: -f1): gang [0-9]+, worker [0-9]+, lane [0-9]+:"
}

# finds BUG PATTERN
finds() {
  fails_with "$(place "$1") $2" ./planted "$1"
}

finds_all() {
  finds past-the-end "bad address: a read of 8 .* runs past the end of '[ap]' .8000 bytes, mapped at"
  finds into-neighbour "bad address: a read .* runs past the end of '(y|vector%values)'"
  finds before-the-start "bad address: a write .* is 8 bytes before '(pair.out|to)'"
  finds private-overrun "bad address: a read .* end of 'window' .800 bytes, private to the thread"
  finds unmapped 'bad address: a write .* host pointer that was never mapped'
  finds freed 'bad address: a write .* in a device allocation .* which has been freed'
  finds misaligned 'misaligned address: a write .* at offset 2 '
  finds unwritten "uninitialized read: .* in 'a' "
  output_has '\| .*b.i. = 2 \* a.i.'
  finds no-reduction "race: .* in '(sum|total)' "
  finds no-atomic "race: .* in 'bins' "
  for seed in 1 2 3; do
    GANGWAY_CPU_SEED=$seed fails_with 'race' ./planted dependence
    output_has "$(place dependence-read)"
    output_has "$(place dependence-write)"
  done
  finds barrier 'a barrier can never complete'
}

file=$TESTSUITE/gangway.sh/cpu/inputs/planted.c
succeeds gangway-gcc -O2 -w -fopenacc -fopenmp "$file" -o planted
finds_all
finds unwritten-private "uninitialized read: .* offset 252 in 'table' .* private to the gang"
finds unwritten-between "uninitialized read: .* in 'y' "
finds declared "race: .* in 'counter' "
launches 4 ./planted none

# With native code, the checker takes a whole warp's neighbouring accesses at once.
if grep -q -w avx2 /proc/cpuinfo; then
  for bug in 'into-neighbour bad' 'unwritten uninitialized' 'misaligned misaligned' 'no-atomic race'; do
    GANGWAY_CPU_CODE=avx2 finds "${bug% *}" "${bug#* }"
  done
  GANGWAY_CPU_CODE=avx2 fails_with race ./planted dependence
fi

file=$TESTSUITE/gangway.sh/cpu/inputs/planted.f90
succeeds gangway-gfortran -O2 -fopenacc -fopenmp "$file" -o planted
finds_all

GANGWAY_CHECK=yes fails_with 'GANGWAY_CHECK .* must be 0 or 1' ./planted unwritten
