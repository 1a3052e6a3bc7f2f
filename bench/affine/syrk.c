// SPDX-License-Identifier: GPL-3.0-or-later
/* The lower triangle of C = alpha A A' + beta C.  */
#include "yardstick.h"

static void syrk(int n, int m, double alpha, double beta, double c[n][n], double a[n][m]) {
  ACC(kernels)
  for (int i = 0; i < n; i++) {
    for (int j = 0; j <= i; j++) c[i][j] *= beta;
    for (int k = 0; k < m; k++)
      for (int j = 0; j <= i; j++) c[i][j] += alpha * a[i][k] * a[j][k];
  }
}

static int n, m;
static double *c_data, *a_data;

static void setup(void) {
  n = pick(2600, 71);
  m = pick(2000, 23);
  c_data = random_f64((size_t)n * n, RESULT_F64);
  a_data = random_f64((size_t)n * m, INPUT);
}

static void step(void) {
  syrk(n, m, 1.5, 0.5, (void *)c_data, (void *)a_data);
}
