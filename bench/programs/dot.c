// SPDX-License-Identifier: GPL-3.0-or-later
/* Dot product: a sum over all gangs, returned to the host.  */
#include "yardstick.h"
static int N;
static double *X, *Y;
static void setup(void) {
  N = pick(1 << 26, 100003);
  X = random_f64(N, INPUT), Y = random_f64(N, INPUT);
}
#ifndef __CUDACC__
static double dot(int n, const double *x, const double *y) {
  double sum = 0;
  ACC(parallel loop reduction(+: sum) present(x[0:n], y[0:n]))
  OMP(target teams distribute parallel for simd reduction(+: sum) map(tofrom: sum))
  for (int i = 0; i < n; i++) sum += x[i] * y[i];
  return sum;
}
static void step(void) { scalar_result = dot(N, X, Y); }
#else
__global__ void dot(int n, const double *x, const double *y, double *total) {
  __shared__ double part[32];
  double sum = 0;
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x) sum += x[i] * y[i];
  sum = warp_sum(sum);
  if (threadIdx.x % 32 == 0) part[threadIdx.x / 32] = sum;
  __syncthreads();
  if (threadIdx.x >= 32) return;
  sum = warp_sum(part[threadIdx.x]);
  if (threadIdx.x == 0) atomicAdd(total, sum);
}
static void step(void) {
  double *total = cleared_scalar();
  dot<<<528, 1024>>>(N, dev(X), dev(Y), total);
  scalar_result = fetch_scalar(total);
}
#endif
