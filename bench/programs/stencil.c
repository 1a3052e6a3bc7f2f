// SPDX-License-Identifier: GPL-3.0-or-later
/* A 3-D seven-point stencil in float, three loops collapsed.  */
#include "yardstick.h"
static int N;
static float *A, *B;
static void setup(void) {
  N = pick(500, 37);
  A = random_f32((size_t)N * N * N, INPUT), B = random_f32((size_t)N * N * N, RESULT_F32);
}
#define POINT(p) (0.4f * a[p] + 0.1f * (a[p - 1] + a[p + 1] + a[p - n] + a[p + n] + a[p - n * n] + a[p + n * n]))
#ifndef __CUDACC__
static void sweep(int n, const float *a, float *b) {
  ACC(parallel loop collapse(3) present(a[0:n * n * n], b[0:n * n * n]))
  OMP(target teams distribute parallel for simd collapse(3))
  for (int k = 1; k < n - 1; k++)
    for (int j = 1; j < n - 1; j++)
      for (int i = 1; i < n - 1; i++) {
        int p = (k * n + j) * n + i;
        b[p] = POINT(p);
      }
}
static void step(void) { sweep(N, A, B); }
#else
__global__ void sweep(int n, const float *__restrict__ a, float *__restrict__ b) {
  int i = 1 + blockIdx.x * 64 + threadIdx.x, j = 1 + blockIdx.y * 4 + threadIdx.y, first = 1 + blockIdx.z * 8;
  if (i >= n - 1 || j >= n - 1) return;
  for (int k = first; k < min(first + 8, n - 1); k++) {
    int p = (k * n + j) * n + i;
    b[p] = POINT(p);
  }
}
static void step(void) {
  sweep<<<dim3(blocks(N, 64), blocks(N, 4), blocks(N, 8)), dim3(64, 4)>>>(N, dev(A), dev(B)), wait_for_device();
}
#endif
