// SPDX-License-Identifier: GPL-3.0-or-later
/* 256 bins by atomic increments.  The CUDA build counts in shared memory first.  */
#include "yardstick.h"
static int N, *Bins;
static float *X;
static void setup(void) {
  N = pick(1 << 26, 100003);
  X = random_f32(N, INPUT), Bins = (int *)resident(256 * sizeof(int), RESULT_I32);
}
#ifndef __CUDACC__
static void count(int n, const float *x, int *bins) {
  ACC(parallel loop present(x[0:n], bins[0:256]))
  OMP(target teams distribute parallel for map(tofrom: bins[0:256]))
  for (int i = 0; i < n; i++) {
    int bin = (int)(x[i] * 256) & 255;
    ACC(atomic update)
    OMP(atomic update)
    bins[bin]++;
  }
}
static void step(void) { count(N, X, Bins); }
#else
__global__ void count(int n, const float *x, int *bins) {
  __shared__ int local[256];
  local[threadIdx.x] = 0;
  __syncthreads();
  for (int i = blockIdx.x * 256 + threadIdx.x; i < n; i += gridDim.x * 256) atomicAdd(&local[(int)(x[i] * 256) & 255], 1);
  __syncthreads();
  atomicAdd(&bins[threadIdx.x], local[threadIdx.x]);
}
static void step(void) { count<<<1056, 256>>>(N, dev(X), dev(Bins)), wait_for_device(); }
#endif
