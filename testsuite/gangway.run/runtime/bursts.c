// SPDX-License-Identifier: GPL-3.0-or-later
// Launches that come as fast as they can keep their order, whichever thread gives them to the
// driver.
// { dg-options "-fopenacc -fopenmp" }
#include "check.h"

enum { count = 300, n = 32 };
static unsigned a[count][n];

int main(void) {
  unsigned expected = 0;
#pragma acc enter data copyin(a)
  for (unsigned k = 0; k < count; k++) {
    expected = expected * 3 + k;
#pragma acc parallel loop present(a) async(1)
    for (int i = 0; i < n; i++) a[0][i] = a[0][i] * 3 + k;
  }
#pragma acc parallel loop present(a) wait(1)
  for (int i = 0; i < n; i++) a[1][i] = a[0][i];
#pragma omp target teams distribute parallel for
  for (int i = 0; i < n; i++) a[0][i] = 0;
  for (unsigned k = 2; k < count; k++) {
#pragma omp target teams distribute parallel for nowait
    for (int i = 0; i < n; i++) a[k][i] = a[1][i] + k;
  }
#pragma omp taskwait
#pragma acc exit data copyout(a)
  for (unsigned k = 2; k < count; k++) CHECK(a[k][n - 1] == expected + k);
}
