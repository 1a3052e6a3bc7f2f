// SPDX-License-Identifier: GPL-3.0-or-later
/* spectral.f90 in C.  The CUDA build walks an element in layers, with a column in registers.  */
#include "yardstick.h"
enum { N = 8, POINTS = N * N * N };
typedef double cube[N][N][N];
static int Elements;
static double *Derivative, *Geometry, *Field, *Laplacian;

static void setup(void) {
  Elements = pick(6000, 23);
  Derivative = randomize(zero_f64(N * N, INPUT), N * N, -0.5, 1);
  Geometry = random_f64(6 * POINTS * Elements, INPUT), Field = random_f64(POINTS * Elements, INPUT);
  Laplacian = zero_f64(POINTS * Elements, RESULT_F64);
}

#ifndef __CUDACC__
static void apply(int count, double (*d)[N], cube (*g)[6], cube *u, cube *w) {
  ACC(parallel loop gang present(d[0:N], g[0:count], u[0:count], w[0:count]))
  OMP(target teams distribute)
  for (int e = 0; e < count; e++) {
    cube ur, us, ut;
    ACC(loop vector collapse(3))
    OMP(parallel for collapse(3))
    for (int k = 0; k < N; k++)
      for (int j = 0; j < N; j++)
        for (int i = 0; i < N; i++) {
          double r = 0, s = 0, t = 0;
          ACC(loop seq)
          for (int l = 0; l < N; l++) {
            r += d[l][i] * u[e][k][j][l];
            s += d[l][j] * u[e][k][l][i];
            t += d[l][k] * u[e][l][j][i];
          }
          ur[k][j][i] = g[e][0][k][j][i] * r + g[e][1][k][j][i] * s + g[e][2][k][j][i] * t;
          us[k][j][i] = g[e][1][k][j][i] * r + g[e][3][k][j][i] * s + g[e][4][k][j][i] * t;
          ut[k][j][i] = g[e][2][k][j][i] * r + g[e][4][k][j][i] * s + g[e][5][k][j][i] * t;
        }
    ACC(loop vector collapse(3))
    OMP(parallel for collapse(3))
    for (int k = 0; k < N; k++)
      for (int j = 0; j < N; j++)
        for (int i = 0; i < N; i++) {
          double r = 0;
          ACC(loop seq)
          for (int l = 0; l < N; l++)
            r = r + d[i][l] * ur[k][j][l] + d[j][l] * us[k][l][i] + d[k][l] * ut[l][j][i];
          w[e][k][j][i] = r;
        }
  }
}
static void step(void) {
  apply(Elements, (double(*)[N])Derivative, (cube(*)[6])Geometry, (cube *)Field, (cube *)Laplacian);
}
#else
__global__ void __launch_bounds__(N * N)
    apply(const double *__restrict__ derivative, const double *__restrict__ geometry,
          const cube *__restrict__ u, cube *__restrict__ w) {
  __shared__ double d[N][N + 1], layer[N][N], ur[N][N], us[N][N];
  int e = blockIdx.x, i = threadIdx.x, j = threadIdx.y;
  double column[N], sum[N];
  d[j][i] = derivative[j * N + i];
  UNROLL
  for (int k = 0; k < N; k++) column[k] = u[e][k][j][i], sum[k] = 0;
  UNROLL
  for (int k = 0; k < N; k++) {
    double g[6], r = 0, s = 0, t = 0;
    UNROLL
    for (int m = 0; m < 6; m++) g[m] = geometry[(e * 6 + m) * POINTS + (k * N + j) * N + i];
    layer[j][i] = column[k];
    __syncthreads();
    UNROLL
    for (int l = 0; l < N; l++)
      r += d[l][i] * layer[j][l], s += d[l][j] * layer[l][i], t += d[l][k] * column[l];
    ur[j][i] = g[0] * r + g[1] * s + g[2] * t;
    us[j][i] = g[1] * r + g[3] * s + g[4] * t;
    double ut = g[2] * r + g[4] * s + g[5] * t;
    __syncthreads();
    UNROLL
    for (int l = 0; l < N; l++) {
      sum[k] += d[i][l] * ur[j][l] + d[j][l] * us[l][i];
      sum[l] += d[l][k] * ut;
    }
  }
  UNROLL
  for (int k = 0; k < N; k++) w[e][k][j][i] = sum[k];
}
static void step(void) {
  apply<<<Elements, dim3(N, N)>>>(dev(Derivative), dev(Geometry), (cube *)dev(Field),
                                  (cube *)dev(Laplacian));
  wait_for_device();
}
#endif
