// SPDX-License-Identifier: GPL-3.0-or-later
/* y = A' A x, in one pass over the rows of A.  */
#include "yardstick.h"

static void atax(int m, int n, double a[m][n], double x[n], double y[n], double t[m]) {
  ACC(kernels)
  {
    for (int j = 0; j < n; j++) y[j] = 0;
    for (int i = 0; i < m; i++) {
      t[i] = 0;
      for (int j = 0; j < n; j++) t[i] += a[i][j] * x[j];
      for (int j = 0; j < n; j++) y[j] += a[i][j] * t[i];
    }
  }
}

static int m, n;
static double *a_data, *x_data, *y_data, *t_data;

static void setup(void) {
  m = pick(1800, 131);
  n = pick(2200, 301);
  a_data = random_f64((size_t)m * n, INPUT);
  x_data = random_f64(n, INPUT);
  y_data = random_f64(n, RESULT_F64);
  t_data = random_f64(m, RESULT_F64);
}

static void step(void) {
  atax(m, n, (void *)a_data, x_data, y_data, t_data);
}
