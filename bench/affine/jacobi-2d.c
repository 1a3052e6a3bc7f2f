// SPDX-License-Identifier: GPL-3.0-or-later
/* A five-point average, there and back in each time step.  */
#include "yardstick.h"

static void jacobi_2d(int steps, int n, double a[n][n], double b[n][n]) {
  ACC(kernels)
  for (int t = 0; t < steps; t++) {
    for (int i = 1; i < n - 1; i++)
      for (int j = 1; j < n - 1; j++)
        b[i][j] = 0.2 * (a[i][j] + a[i][j - 1] + a[i][j + 1] + a[i + 1][j] + a[i - 1][j]);
    for (int i = 1; i < n - 1; i++)
      for (int j = 1; j < n - 1; j++)
        a[i][j] = 0.2 * (b[i][j] + b[i][j - 1] + b[i][j + 1] + b[i + 1][j] + b[i - 1][j]);
  }
}

static int steps, n;
static double *a_data, *b_data;

static void setup(void) {
  steps = pick(1000, 3);
  n = pick(2800, 67);
  a_data = random_f64((size_t)n * n, RESULT_F64);
  b_data = random_f64((size_t)n * n, RESULT_F64);
}

static void step(void) {
  jacobi_2d(steps, n, (void *)a_data, (void *)b_data);
}
