# SPDX-License-Identifier: GPL-3.0-or-later
# A library's constructor holds the dynamic loader's lock, so no thread that its regions wait for
# may need that: neither the one that reads their output, nor one that compiles for the CPU device.
source "$TESTSUITE/lib/test.sh"

cat >table.c <<'END'
#include <stdio.h>
static double table[1 << 18];
__attribute__((constructor)) static void fill(void) {
#pragma acc parallel loop
  for (int i = 0; i < 1 << 18; i++) {
    for (int k = 0; k < 100; k++) table[i] = table[i] / 2 + 1;
    if (i % 10 == 0) printf("%d is one of more lines than the log has room for\n", i);
  }
  printf("filled with %g\n", table[5]);
}
END
cat >main.c <<'END'
#include <dlfcn.h>
int main(void) { return dlopen("./table.so", RTLD_NOW) == 0; }
END
silent gangway-gcc -O2 -fopenacc -shared -fPIC table.c -o table.so
silent "$HOST_GCC" main.c
GANGWAY_CACHE_SIZE=0 ./a.out >output
output_has 'filled with 2'
