# SPDX-License-Identifier: GPL-3.0-or-later
# Only the regions that run are compiled, once for all runs, and a bad cache does no harm.
source "$TESTSUITE/lib/test.sh"
silent gangway-gcc -O2 -fopenacc "$TESTSUITE/gangway.sh/runtime/inputs/regions.c"
export GANGWAY_CACHE_DIR="$PWD/a cache" GANGWAY_TRACE=1 GANGWAY_SPECIALISE=0
folder=$GANGWAY_CACHE_DIR/code-$EUID

# compiles COUNT [ARGUMENT]
compiles() {
  prints 'sum 196608' ./a.out "${@:2}"
  [[ $(grep -c '^gangway: compile' output) == "$1" ]] || fail "not $1 compiled: $(cat output)"
}

ranks=()
for rank in 1 2 3; do
  ./a.out &>"rank$rank" &
  ranks+=($!)
done
for rank in "${ranks[@]}"; do wait "$rank"; done
files=("$folder"/*)
((${#files[@]} == 2)) || fail "the cache holds ${files[*]}"
[[ $(stat -c %a "$folder") == 700 && $(stat -c %a "${files[0]}") == 600 ]] || fail "not private"
compiles 0

truncate -s -1 "${files[0]}"
printf 'damage' | dd of="${files[1]}" bs=1 seek=$(($(stat -c %s "${files[1]}") - 99)) conv=notrunc \
  status=none
compiles 2

# Storing the third region pushes out what was used longest ago.
head -c 2M /dev/zero >"$folder/old"
touch -d yesterday "$folder/old"
GANGWAY_CACHE_SIZE=2M compiles 1 all
[[ ! -e $folder/old && -e ${files[0]} ]] || fail "evicted the wrong file"

# Code that another user could have written is not run.
chmod a+w "$folder"
compiles 2
GANGWAY_CACHE_DIR=$PWD/a.out/below-a-file compiles 2
