# SPDX-License-Identifier: GPL-3.0-or-later
# Variants follow the facts of the launches, give the same results, and reach the cache.
source "$TESTSUITE/lib/test.sh"
cp "$TESTSUITE/gangway.sh/runtime/inputs/facts.c" .
silent gangway-gcc -O2 -fopenacc facts.c
export GANGWAY_CACHE_DIR=$PWD/cache GANGWAY_TRACE=1

GANGWAY_SPECIALISE=0 ./a.out >expected 2>output
output_lacks variant

GANGWAY_CACHE_SIZE=0 GANGWAY_SPECIALISE=always ./a.out >actual 2>trace
cmp expected actual
# during STEP: leaves the facts of the variant that the step loaded in ./output.
during() { sed -n "/^== $1/,/^gangway: launch/s/^gangway: variant facts.c:10//p" trace >output; }
allocations() { grep -o 'allocation:[0-9]*' output | sort -u | wc -l; }

during first
output_has '=value:4\b'
output_lacks 'align:8'
(($(allocations) == 2)) || fail "two arrays: $(cat output)"
during swapped
output_lacks .
during shifted
output_has 'align:8'
during wider
output_has 'allocation'
output_lacks '=value:[46]\b'
during same
(($(allocations) == 1)) || fail "one array: $(cat output)"
during again
output_lacks .
during member
(($(allocations) == 1)) || fail "one array, through a structure: $(cat output)"

# A kernel that is used much has its variant from the first launch of the next run.
export GANGWAY_SPECIALISE=1
succeeds ./a.out often
output_has 'gangway: load'
prints 'gangway: variant facts.c:10' ./a.out often
sed -i '/^gangway: launch/q' output
output_has 'gangway: variant'

# The program ends while its variant is being made, by a driver that is about to be torn down.
use_mock_driver
succeeds ./a.out often
prints 'gangway: variant' ./a.out often
