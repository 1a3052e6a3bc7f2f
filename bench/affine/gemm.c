// SPDX-License-Identifier: GPL-3.0-or-later
/* C = alpha A B + beta C, in the loop order that suits a CPU.  */
#include "yardstick.h"

static void gemm(int ni, int nj, int nk, double alpha, double beta, double c[ni][nj],
                 double a[ni][nk], double b[nk][nj]) {
  ACC(kernels)
  for (int i = 0; i < ni; i++) {
    for (int j = 0; j < nj; j++) c[i][j] *= beta;
    for (int k = 0; k < nk; k++)
      for (int j = 0; j < nj; j++) c[i][j] += alpha * a[i][k] * b[k][j];
  }
}

static int ni, nj, nk;
static double *c_data, *a_data, *b_data;

static void setup(void) {
  ni = pick(2000, 37);
  nj = pick(2300, 45);
  nk = pick(2600, 29);
  c_data = random_f64((size_t)ni * nj, RESULT_F64);
  a_data = random_f64((size_t)ni * nk, INPUT);
  b_data = random_f64((size_t)nk * nj, INPUT);
}

static void step(void) {
  gemm(ni, nj, nk, 1.5, 0.5, (void *)c_data, (void *)a_data, (void *)b_data);
}
