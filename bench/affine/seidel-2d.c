// SPDX-License-Identifier: GPL-3.0-or-later
/* A nine-point average in place, so that no loop is parallel as it is written.  */
#include "yardstick.h"

static void seidel_2d(int steps, int n, double a[n][n]) {
  ACC(kernels)
  for (int t = 0; t < steps; t++)
    for (int i = 1; i < n - 1; i++)
      for (int j = 1; j < n - 1; j++)
        a[i][j] = (a[i - 1][j - 1] + a[i - 1][j] + a[i - 1][j + 1] + a[i][j - 1] + a[i][j] +
                   a[i][j + 1] + a[i + 1][j - 1] + a[i + 1][j] + a[i + 1][j + 1]) / 9;
}

static int steps, n;
static double *a_data;

static void setup(void) {
  steps = pick(1000, 5);
  n = pick(4000, 37);
  a_data = random_f64((size_t)n * n, RESULT_F64);
}

static void step(void) {
  seidel_2d(steps, n, (void *)a_data);
}
