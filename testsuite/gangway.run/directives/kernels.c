// SPDX-License-Identifier: GPL-3.0-or-later
// { dg-no-check "all iterations store to the global `row`" }
// `kernels` copies its scalars, and honours what its loops promise.
// { dg-option-sets "-O0" "-O2" }
#include "check.h"

enum { n = 90 };
static int a[n][n];
double step = 1;
// As a global it has to be copied back, yet it serves each iteration as a temporary.
int row;

int main(void) {
  int i, j, last = 0, total = 5;
#pragma acc kernels copyout(a)
  {
#pragma acc loop independent
    for (i = 0; i < n; i++) {
      row = 0;
#pragma acc loop independent reduction(+ : row)
      for (j = 0; j < n; j++) row += i + j;
#pragma acc loop vector
      for (j = 0; j < n; j++) a[i][j] = row;
    }
    // Each iteration depends on the one before.
    for (i = 1; i < n; i++) last = a[i][0] += a[i - 1][0];
#pragma acc loop
    for (i = 1; i < n; i++) a[i][1] = a[i - 1][1] + 1;
#pragma acc loop gang reduction(+ : total)
    for (i = 0; i < n; i++) total += a[i][2] > 0;
  }
  const int base = n * (n - 1) / 2;
  CHECK(a[7][7] == 7 * n + base && a[n - 1][1] == base + n - 1);
  CHECK(last == 2 * n * base && total == n + 5);

  // A result stays on the device for the next region in its queue.
  int first = 0;
#pragma acc kernels async(1)
  first = a[0][0] + 1;
#pragma acc kernels async(1)
  last = first;
#pragma acc wait(1)
  CHECK(last == base + 1);

  // A scalar that is already on the device has its value there.
#pragma acc enter data copyin(step)
#pragma acc serial present(step)
  step = 4;
#pragma acc kernels
  for (i = 0; i < n; i++) a[0][i] = (int)step * i;
  CHECK(step == 1 && a[0][9] == 36 && i == n);
}
