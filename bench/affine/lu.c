// SPDX-License-Identifier: GPL-3.0-or-later
/* LU decomposition in place, row by row and without pivoting.  */
#include "yardstick.h"

static void lu(int n, double a[n][n]) {
  ACC(kernels)
  for (int i = 0; i < n; i++) {
    for (int j = 0; j < i; j++) {
      for (int k = 0; k < j; k++) a[i][j] -= a[i][k] * a[k][j];
      a[i][j] /= a[j][j];
    }
    for (int j = i; j < n; j++)
      for (int k = 0; k < i; k++) a[i][j] -= a[i][k] * a[k][j];
  }
}

static int n;
static double *a_data;

static void setup(void) {
  n = pick(1200, 47);
  a_data = random_f64((size_t)n * n, RESULT_F64);
  for (int i = 0; i < n; i++) a_data[(size_t)i * n + i] += n;
}

static void step(void) {
  lu(n, (void *)a_data);
}
