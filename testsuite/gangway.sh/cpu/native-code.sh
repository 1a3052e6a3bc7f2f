#!/bin/bash
# SPDX-License-Identifier: GPL-3.0-or-later
# Only a kernel that runs for long is compiled, its code is cached, and it can do without.
# shellcheck source=testsuite/lib/test.sh
source "$TESTSUITE/lib/test.sh"
grep -q -w avx2 /proc/cpuinfo || unsupported "needs AVX2"
export GANGWAY_DEVICE=cpu GANGWAY_CACHE_DIR=$PWD/cache

cat >steps.c <<'END'
#include <stdio.h>
#include <stdlib.h>
int main(int argc, char **argv) {
  long n = atol(argv[argc - 1]), steps = 0;
#pragma acc parallel loop reduction(+ : steps)
  for (long i = 1; i <= n; i++)
    for (long x = i; x != 1; x = x % 2 ? 3 * x + 1 : x / 2) steps++;
  printf("%ld\n", steps);
}
END
silent gangway-gcc -O2 -fopenacc steps.c
compiled() { grep -l -r gangway_native_code cache; }

prints '^67$' ./a.out 10
! compiled || fail "a short kernel was compiled"

TMPDIR=$PWD/missing prints '^35669725$' ./a.out 300000
output_has 'warning: the CPU device will be slow'

prints '^35669725$' ./a.out 300000
output_lacks warning
file=$(compiled)
touch -d 2000-01-01 "$file"
prints '^849666$' ./a.out 10000
[[ $file -nt steps.c ]] || fail "the cached code was not used"

succeeds ldd "$BUILD/lib/gangway/libgangway-cpu.so"
output_lacks gccjit
