// SPDX-License-Identifier: GPL-3.0-or-later
/* Dense matrix times vector: gangs over rows, a vector reduction in each.  */
#include "yardstick.h"
static int N;
static double *A, *X, *Y;
static void setup(void) {
  N = pick(10000, 301);
  A = random_f64((size_t)N * N, INPUT), X = random_f64(N, INPUT), Y = random_f64(N, RESULT_F64);
}
#ifndef __CUDACC__
static void matvec(int n, const double *a, const double *x, double *y) {
  ACC(parallel loop gang present(a[0:n * n], x[0:n], y[0:n]))
  OMP(target teams distribute)
  for (int i = 0; i < n; i++) {
    double sum = 0;
    ACC(loop vector reduction(+: sum))
    OMP(parallel for simd reduction(+: sum))
    for (int j = 0; j < n; j++) sum += a[i * n + j] * x[j];
    y[i] = sum;
  }
}
static void step(void) { matvec(N, A, X, Y); }
#else
__global__ void matvec(int n, const double *a, const double *x, double *y) {
  __shared__ double part[8];
  double sum = 0;
  for (int j = threadIdx.x; j < n; j += 256) sum += a[blockIdx.x * n + j] * x[j];
  sum = warp_sum(sum);
  if (threadIdx.x % 32 == 0) part[threadIdx.x / 32] = sum;
  __syncthreads();
  if (threadIdx.x >= 32) return;
  sum = warp_sum(threadIdx.x < 8 ? part[threadIdx.x] : 0.0);
  if (threadIdx.x == 0) y[blockIdx.x] = sum;
}
static void step(void) { matvec<<<N, 256>>>(N, dev(A), dev(X), dev(Y)), wait_for_device(); }
#endif
