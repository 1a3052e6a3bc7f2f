// SPDX-License-Identifier: GPL-3.0-or-later
// A loop that maps and unmaps two arrays of 1 MB.  The CUDA version allocates only once.
#include "yardstick.h"

static int N;
static double *X, *Y;

static void setup(void) {
  N = pick(1 << 17, 1003), launches_per_step = 20;
  X = random_f64(N, INPUT), Y = random_f64(N, RESULT_F64);
  buffers[0].mapped_by_step = buffers[1].mapped_by_step = 1;
}

#ifndef __CUDACC__
static void axpy(int n, double a, const double* x, double* y) {
  ACC(parallel loop copyin(x[0:n]) copy(y[0:n]))
  OMP(target teams distribute parallel for simd map(to: x[0:n]) map(tofrom: y[0:n]))
  for (int i = 0; i < n; i++) y[i] += a * x[i];
}
#else
__global__ void axpy_kernel(int n, double a, const double* x, double* y) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) y[i] += a * x[i];
}

static void axpy(int n, double a, const double* x, double* y) {
  static double* d;
  if (!d) check(cudaMalloc(&d, 2 * n * sizeof *d));
  check(cudaMemcpy(d, x, n * sizeof *d, cudaMemcpyHostToDevice));
  check(cudaMemcpy(d + n, y, n * sizeof *d, cudaMemcpyHostToDevice));
  axpy_kernel<<<blocks(n, 256), 256>>>(n, a, d, d + n);
  check(cudaMemcpy(y, d + n, n * sizeof *d, cudaMemcpyDeviceToHost));
}
#endif

static void step(void) {
  for (int k = 0; k < launches_per_step; k++) axpy(N, 1.0 / (1 + k), X, Y);
}
