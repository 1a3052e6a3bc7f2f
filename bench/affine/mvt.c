// SPDX-License-Identifier: GPL-3.0-or-later
/* u += A x and v += A' y.  */
#include "yardstick.h"

static void mvt(int n, double u[n], double v[n], double x[n], double y[n], double a[n][n]) {
  ACC(kernels)
  {
    for (int i = 0; i < n; i++)
      for (int j = 0; j < n; j++) u[i] += a[i][j] * x[j];
    for (int i = 0; i < n; i++)
      for (int j = 0; j < n; j++) v[i] += a[j][i] * y[j];
  }
}

static int n;
static double *u_data, *v_data, *x_data, *y_data, *a_data;

static void setup(void) {
  n = pick(4000, 267);
  u_data = random_f64(n, RESULT_F64);
  v_data = random_f64(n, RESULT_F64);
  x_data = random_f64(n, INPUT);
  y_data = random_f64(n, INPUT);
  a_data = random_f64((size_t)n * n, INPUT);
}

static void step(void) {
  mvt(n, u_data, v_data, x_data, y_data, (void *)a_data);
}
