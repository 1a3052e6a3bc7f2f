// SPDX-License-Identifier: GPL-3.0-or-later
/* Maxwell's equations in a plane, by finite differences in the time domain.  */
#include "yardstick.h"

static void fdtd_2d(int steps, int nx, int ny, double ex[nx][ny], double ey[nx][ny],
                    double hz[nx][ny], double source[steps]) {
  ACC(kernels)
  for (int t = 0; t < steps; t++) {
    for (int j = 0; j < ny; j++) ey[0][j] = source[t];
    for (int i = 1; i < nx; i++)
      for (int j = 0; j < ny; j++) ey[i][j] -= 0.5 * (hz[i][j] - hz[i - 1][j]);
    for (int i = 0; i < nx; i++)
      for (int j = 1; j < ny; j++) ex[i][j] -= 0.5 * (hz[i][j] - hz[i][j - 1]);
    for (int i = 0; i < nx - 1; i++)
      for (int j = 0; j < ny - 1; j++)
        hz[i][j] -= 0.7 * (ex[i][j + 1] - ex[i][j] + ey[i + 1][j] - ey[i][j]);
  }
}

static int steps, nx, ny;
static double *ex_data, *ey_data, *hz_data, *source_data;

static void setup(void) {
  steps = pick(1000, 4);
  nx = pick(2000, 35);
  ny = pick(2600, 51);
  ex_data = random_f64((size_t)nx * ny, RESULT_F64);
  ey_data = random_f64((size_t)nx * ny, RESULT_F64);
  hz_data = random_f64((size_t)nx * ny, RESULT_F64);
  source_data = random_f64(steps, INPUT);
}

static void step(void) {
  fdtd_2d(steps, nx, ny, (void *)ex_data, (void *)ey_data, (void *)hz_data, source_data);
}
