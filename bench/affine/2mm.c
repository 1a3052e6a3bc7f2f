// SPDX-License-Identifier: GPL-3.0-or-later
/* D = alpha A B C + beta D, by way of T = alpha A B.  */
#include "yardstick.h"

static void two_products(int ni, int nj, int nk, int nl, double alpha, double beta,
                         double t[ni][nj], double a[ni][nk], double b[nk][nj], double c[nj][nl],
                         double d[ni][nl]) {
  ACC(kernels)
  {
    for (int i = 0; i < ni; i++)
      for (int j = 0; j < nj; j++) {
        t[i][j] = 0;
        for (int k = 0; k < nk; k++) t[i][j] += alpha * a[i][k] * b[k][j];
      }
    for (int i = 0; i < ni; i++)
      for (int l = 0; l < nl; l++) {
        d[i][l] *= beta;
        for (int j = 0; j < nj; j++) d[i][l] += t[i][j] * c[j][l];
      }
  }
}

static int ni, nj, nk, nl;
static double *t_data, *a_data, *b_data, *c_data, *d_data;

static void setup(void) {
  ni = pick(1600, 21);
  nj = pick(1800, 35);
  nk = pick(2200, 19);
  nl = pick(2400, 41);
  t_data = random_f64((size_t)ni * nj, RESULT_F64);
  a_data = random_f64((size_t)ni * nk, INPUT);
  b_data = random_f64((size_t)nk * nj, INPUT);
  c_data = random_f64((size_t)nj * nl, INPUT);
  d_data = random_f64((size_t)ni * nl, RESULT_F64);
}

static void step(void) {
  two_products(ni, nj, nk, nl, 1.5, 0.5, (void *)t_data, (void *)a_data, (void *)b_data,
               (void *)c_data, (void *)d_data);
}
