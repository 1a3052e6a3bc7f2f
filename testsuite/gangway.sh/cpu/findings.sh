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
  finds past-the-end 'bad address: a read of 8 bytes .* runs past the end of a device allocation'
  finds unmapped 'bad address: a write .* host pointer that was never mapped'
  finds freed 'bad address: a write .* in a freed device allocation'
  finds misaligned 'misaligned address: a write .* at offset 2 '
  finds unwritten 'uninitialized read'
  output_has '\| .*b.i. = 2 \* a.i.'
  finds no-reduction 'race'
  finds no-atomic 'race'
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
finds unwritten-private "uninitialized read: .* offset 252 in the gang's variable 'table'"
launches 3 ./planted none

file=$TESTSUITE/gangway.sh/cpu/inputs/planted.f90
succeeds gangway-gfortran -O2 -fopenacc -fopenmp "$file" -o planted
finds_all

GANGWAY_CHECK=yes fails_with 'GANGWAY_CHECK .* must be 0 or 1' ./planted unwritten
