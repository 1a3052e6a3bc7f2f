// SPDX-License-Identifier: GPL-3.0-or-later
/* A region that maps ordinary malloc memory in and out on every call.  */
#include "yardstick.h"
static int N;
static double *X;
static void setup(void) {
  N = pick(1 << 25, 100003);
  X = random_f64(N, RESULT_F64);
  buffers[0].mapped_by_step = 1;
}
#ifndef __CUDACC__
static void scale(int n, double *x) {
  ACC(parallel loop copy(x[0:n]))
  OMP(target teams distribute parallel for simd map(tofrom: x[0:n]))
  for (int i = 0; i < n; i++) x[i] *= 1.5;
}
#else
__global__ void scale_kernel(int n, double *x) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) x[i] *= 1.5;
}
static void scale(int n, double *x) {
  static double *d;
  if (!d) check(cudaMalloc(&d, n * sizeof *d));
  check(cudaMemcpy(d, x, n * sizeof *d, cudaMemcpyHostToDevice));
  scale_kernel<<<blocks(n, 256), 256>>>(n, d);
  check(cudaMemcpy(x, d, n * sizeof *d, cudaMemcpyDeviceToHost));
}
#endif
static void step(void) { scale(N, X); }
