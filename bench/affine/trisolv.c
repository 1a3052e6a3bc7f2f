// SPDX-License-Identifier: GPL-3.0-or-later
/* Solves L x = b by forward substitution.  */
#include "yardstick.h"

static void trisolv(int n, double l[n][n], double x[n], double b[n]) {
  ACC(kernels)
  for (int i = 0; i < n; i++) {
    x[i] = b[i];
    for (int j = 0; j < i; j++) x[i] -= l[i][j] * x[j];
    x[i] /= l[i][i];
  }
}

static int n;
static double *l_data, *x_data, *b_data;

static void setup(void) {
  n = pick(4000, 139);
  l_data = random_f64((size_t)n * n, INPUT);
  x_data = random_f64(n, RESULT_F64);
  b_data = random_f64(n, INPUT);
  for (int i = 0; i < n; i++) l_data[(size_t)i * n + i] += n;
}

static void step(void) {
  trisolv(n, (void *)l_data, x_data, b_data);
}
