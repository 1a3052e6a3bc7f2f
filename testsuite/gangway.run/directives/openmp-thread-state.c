// SPDX-License-Identifier: GPL-3.0-or-later
// Regions that look like plain loops, but whose threads keep something from one iteration to the
// next.  They have to run with OpenMP's own threads.
#include <stdlib.h>

#include "check.h"

enum { n = 500 };

int main(void) {
  long total = 0;
  int a[n];
#pragma omp target parallel map(total)
  {
    long mine = 0;
#pragma omp for
    for (int i = 0; i < n; i++) mine += i;
#pragma omp atomic
    total += mine;
  }
  CHECK(total == n * (n - 1) / 2);

#pragma omp target parallel map(from : a)
  {
    volatile int* scratch = malloc(sizeof(int));
#pragma omp for
    for (int i = 0; i < n; i++) {
      *scratch = i;
      a[i] = *scratch;
    }
    free((void*)scratch);
  }
  for (int i = 0; i < n; i++) CHECK(a[i] == i);

  const int independent = a[0];
#pragma omp target parallel for if (parallel : independent) map(a)
  for (int i = 1; i < n; i++) a[i] += a[i - 1];
  CHECK(a[n - 1] == total);
}
