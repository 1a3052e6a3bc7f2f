// SPDX-License-Identifier: GPL-3.0-or-later
/* The covariance matrix of n observations of m variables.  */
#include "yardstick.h"

static void covariance(int m, int n, double x[n][m], double cov[m][m], double mean[m]) {
  ACC(kernels)
  {
    for (int j = 0; j < m; j++) {
      mean[j] = 0;
      for (int i = 0; i < n; i++) mean[j] += x[i][j];
      mean[j] /= n;
    }
    for (int i = 0; i < n; i++)
      for (int j = 0; j < m; j++) x[i][j] -= mean[j];
    for (int i = 0; i < m; i++)
      for (int j = i; j < m; j++) {
        cov[i][j] = 0;
        for (int k = 0; k < n; k++) cov[i][j] += x[k][i] * x[k][j];
        cov[i][j] /= n - 1;
        cov[j][i] = cov[i][j];
      }
  }
}

static int m, n;
static double *x_data, *cov_data, *mean_data;

static void setup(void) {
  m = pick(2600, 43);
  n = pick(3000, 57);
  x_data = random_f64((size_t)n * m, RESULT_F64);
  cov_data = random_f64((size_t)m * m, RESULT_F64);
  mean_data = random_f64(m, RESULT_F64);
}

static void step(void) {
  covariance(m, n, (void *)x_data, (void *)cov_data, mean_data);
}
