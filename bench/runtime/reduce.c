// SPDX-License-Identifier: GPL-3.0-or-later
// A tiny reduction whose result the host reads, as in each step of an iterative solver.
#include "yardstick.h"

static int N;
static double* X;

static void setup(void) {
  N = pick(4096, 256), launches_per_step = 200;
  X = random_f64(N, INPUT);
}

#ifndef __CUDACC__
static double sum_of_squares(int n, const double* x) {
  double sum = 0;
  ACC(parallel loop reduction(+: sum) present(x[0:n]))
  OMP(target teams distribute parallel for simd reduction(+: sum) map(tofrom: sum))
  for (int i = 0; i < n; i++) sum += x[i] * x[i];
  return sum;
}
#else
__global__ void add_squares(int n, const double* x, double* total) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  double sum = warp_sum(i < n ? x[i] * x[i] : 0);
  if (threadIdx.x % 32 == 0) atomicAdd(total, sum);
}

static double sum_of_squares(int n, const double* x) {
  double* total = cleared_scalar();
  add_squares<<<blocks(n, 128), 128>>>(n, dev(x), total);
  return fetch_scalar(total);
}
#endif

static void step(void) {
  scalar_result = 0;
  for (int k = 0; k < launches_per_step; k++) scalar_result += sum_of_squares(N - k, X);
}
