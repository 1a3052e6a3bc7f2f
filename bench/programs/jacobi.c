// SPDX-License-Identifier: GPL-3.0-or-later
/* A 2-D Jacobi sweep with a max reduction of the change.  */
#include "yardstick.h"
static int N;
static double *A, *B;
static void setup(void) {
  N = pick(8190, 203);
  A = random_f64((size_t)N * N, INPUT), B = random_f64((size_t)N * N, RESULT_F64);
}
#ifndef __CUDACC__
static double sweep(int n, const double *a, double *b) {
  double change = 0;
  ACC(parallel loop collapse(2) reduction(max: change) present(a[0:n * n], b[0:n * n]))
  OMP(target teams distribute parallel for simd collapse(2) reduction(max: change) map(tofrom: change))
  for (int j = 1; j < n - 1; j++)
    for (int i = 1; i < n - 1; i++) {
      int p = j * n + i;
      b[p] = 0.25 * (a[p - 1] + a[p + 1] + a[p - n] + a[p + n]);
      change = fmax(change, fabs(b[p] - a[p]));
    }
  return change;
}
static void step(void) { scalar_result = 1e8 * sweep(N, A, B); }
#else
__global__ void sweep(int n, const double *__restrict__ a, double *__restrict__ b, double *total) {
  __shared__ double part[8];
  int i = 1 + blockIdx.x * 256 + threadIdx.x, first = 1 + blockIdx.y * 16;
  double change = 0;
  if (i < n - 1)
    for (int j = first; j < min(first + 16, n - 1); j++) {
      int p = j * n + i;
      double v = b[p] = 0.25 * (a[p - 1] + a[p + 1] + a[p - n] + a[p + n]);
      change = fmax(change, fabs(v - a[p]));
    }
  change = warp_max(change);
  if (threadIdx.x % 32 == 0) part[threadIdx.x / 32] = change;
  __syncthreads();
  if (threadIdx.x >= 32) return;
  change = warp_max(part[threadIdx.x % 8]);
  if (threadIdx.x == 0) atomicMax((long long *)total, __double_as_longlong(change));
}
static void step(void) {
  double *total = cleared_scalar();
  sweep<<<dim3(blocks(N, 256), blocks(N, 16)), 256>>>(N, dev(A), dev(B), total);
  scalar_result = 1e8 * fetch_scalar(total);
}
#endif
