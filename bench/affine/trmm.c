// SPDX-License-Identifier: GPL-3.0-or-later
/* B = alpha A' B in place, where A is lower triangular with a unit diagonal.  */
#include "yardstick.h"

static void trmm(int m, int n, double alpha, double a[m][m], double b[m][n]) {
  ACC(kernels)
  for (int i = 0; i < m; i++)
    for (int j = 0; j < n; j++) {
      for (int k = i + 1; k < m; k++) b[i][j] += a[k][i] * b[k][j];
      b[i][j] *= alpha;
    }
}

static int m, n;
static double *a_data, *b_data;

static void setup(void) {
  m = pick(2000, 39);
  n = pick(2600, 53);
  a_data = random_f64((size_t)m * m, INPUT);
  b_data = random_f64((size_t)m * n, RESULT_F64);
}

static void step(void) {
  trmm(m, n, 2.0 / m, (void *)a_data, (void *)b_data);
}
