// SPDX-License-Identifier: GPL-3.0-or-later
/* Matrix transpose: one side is strided unless it goes through a tile.  */
#include "yardstick.h"
static int N;
static float *A, *B;
static void setup(void) {
  N = pick(10000, 301);
  A = random_f32((size_t)N * N, INPUT), B = random_f32((size_t)N * N, RESULT_F32);
}
#ifndef __CUDACC__
static void transpose(int n, const float *a, float *b) {
  ACC(parallel loop collapse(2) present(a[0:n * n], b[0:n * n]))
  OMP(target teams distribute parallel for simd collapse(2))
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) b[i * n + j] = a[j * n + i];
}
static void step(void) { transpose(N, A, B); }
#else
__global__ void transpose(int n, const float *a, float *b) {
  __shared__ float tile[32][33];
  int x = threadIdx.x, i = blockIdx.y * 32, j = blockIdx.x * 32;
  for (int y = threadIdx.y; y < 32; y += 4)
    if (j + y < n && i + x < n) tile[y][x] = a[(j + y) * n + i + x];
  __syncthreads();
  for (int y = threadIdx.y; y < 32; y += 4)
    if (i + y < n && j + x < n) b[(i + y) * n + j + x] = tile[x][y];
}
static void step(void) {
  transpose<<<dim3(blocks(N, 32), blocks(N, 32)), dim3(32, 4)>>>(N, dev(A), dev(B)), wait_for_device();
}
#endif
