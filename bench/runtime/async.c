// SPDX-License-Identifier: GPL-3.0-or-later
// Many tiny kernels with one wait at the end: the cost of queueing a launch.
#include "yardstick.h"

static int N;
static double *X, *Y;

static void setup(void) {
  N = pick(4096, 64), launches_per_step = 200;
  X = random_f64(N, INPUT), Y = random_f64((size_t)N * launches_per_step, RESULT_F64);
}

#ifndef __CUDACC__
static void axpy(int n, double a, const double* x, double* y) {
  ACC(parallel loop present(x[0:n], y[0:n]) async(1))
  OMP(target teams distribute parallel for simd nowait)
  for (int i = 0; i < n; i++) y[i] += a * x[i];
}

static void step(void) {
  for (int k = 0; k < launches_per_step; k++) axpy(N, 1.0 / (1 + k), X, Y + k * N);
  ACC(wait(1))
  OMP(taskwait)
}
#else
__global__ void axpy(int n, double a, const double* x, double* y) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) y[i] += a * x[i];
}

static void step(void) {
  for (int k = 0; k < launches_per_step; k++)
    axpy<<<blocks(N, 128), 128>>>(N, 1.0 / (1 + k), dev(X), dev(Y) + k * N);
  wait_for_device();
}
#endif
