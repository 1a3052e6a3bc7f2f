// SPDX-License-Identifier: GPL-3.0-or-later
#include <string.h>

int main(int argc, char** argv) {
  int a[64];
#pragma acc parallel loop copyout(a)
  for (int i = 0; i < 64; i++) {
    // For stack protectors and _FORTIFY_SOURCE to work on.
    char local[16];
    memset(local, 1, sizeof local);
    memset(local, 2, argc);
    a[i] = i + local[i % 16];
  }
#pragma omp target teams distribute parallel for map(a)
  for (int i = 0; i < 64; i++) a[i] *= 2;
  (void)argv;
  return a[0] != 4 || a[63] != 128;
}
