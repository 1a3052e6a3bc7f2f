// SPDX-License-Identifier: GPL-3.0-or-later
/* QR decomposition by the modified Gram-Schmidt process.  */
#include "yardstick.h"

static void gramschmidt(int m, int n, double a[m][n], double r[n][n], double q[m][n]) {
  ACC(kernels)
  for (int k = 0; k < n; k++) {
    double squares = 0;
    for (int i = 0; i < m; i++) squares += a[i][k] * a[i][k];
    r[k][k] = sqrt(squares);
    for (int i = 0; i < m; i++) q[i][k] = a[i][k] / r[k][k];
    for (int j = k + 1; j < n; j++) {
      r[k][j] = 0;
      for (int i = 0; i < m; i++) r[k][j] += q[i][k] * a[i][j];
      for (int i = 0; i < m; i++) a[i][j] -= q[i][k] * r[k][j];
    }
  }
}

static int m, n;
static double *a_data, *r_data, *q_data;

static void setup(void) {
  m = pick(2000, 61);
  n = pick(2600, 19);
  a_data = random_f64((size_t)m * n, RESULT_F64);
  r_data = random_f64((size_t)n * n, RESULT_F64);
  q_data = random_f64((size_t)m * n, RESULT_F64);
}

static void step(void) {
  gramschmidt(m, n, (void *)a_data, (void *)r_data, (void *)q_data);
}
