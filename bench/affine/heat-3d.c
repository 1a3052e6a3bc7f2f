// SPDX-License-Identifier: GPL-3.0-or-later
/* The heat equation in a cube, there and back in each time step.  */
#include "yardstick.h"

static void heat_3d(int steps, int n, double a[n][n][n], double b[n][n][n]) {
  ACC(kernels)
  for (int t = 0; t < steps; t++) {
    for (int i = 1; i < n - 1; i++)
      for (int j = 1; j < n - 1; j++)
        for (int k = 1; k < n - 1; k++)
          b[i][j][k] = 0.125 * (a[i + 1][j][k] - 2 * a[i][j][k] + a[i - 1][j][k]) +
                       0.125 * (a[i][j + 1][k] - 2 * a[i][j][k] + a[i][j - 1][k]) +
                       0.125 * (a[i][j][k + 1] - 2 * a[i][j][k] + a[i][j][k - 1]) + a[i][j][k];
    for (int i = 1; i < n - 1; i++)
      for (int j = 1; j < n - 1; j++)
        for (int k = 1; k < n - 1; k++)
          a[i][j][k] = 0.125 * (b[i + 1][j][k] - 2 * b[i][j][k] + b[i - 1][j][k]) +
                       0.125 * (b[i][j + 1][k] - 2 * b[i][j][k] + b[i][j - 1][k]) +
                       0.125 * (b[i][j][k + 1] - 2 * b[i][j][k] + b[i][j][k - 1]) + b[i][j][k];
  }
}

static int steps, n;
static double *a_data, *b_data;

static void setup(void) {
  steps = pick(1000, 2);
  n = pick(200, 19);
  a_data = random_f64((size_t)n * n * n, RESULT_F64);
  b_data = random_f64((size_t)n * n * n, RESULT_F64);
}

static void step(void) {
  heat_3d(steps, n, (void *)a_data, (void *)b_data);
}
