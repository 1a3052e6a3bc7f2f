// SPDX-License-Identifier: GPL-3.0-or-later
/* The textbook matrix product in double.  The CUDA build tiles it by hand.  */
#include "yardstick.h"
static int N;
static double *A, *B, *C;
static void setup(void) {
  N = pick(2500, 75);
  A = random_f64(N * N, INPUT), B = random_f64(N * N, INPUT), C = random_f64(N * N, RESULT_F64);
}
#ifndef __CUDACC__
static void gemm(int n, const double *a, const double *b, double *c) {
  ACC(parallel loop collapse(2) present(a[0:n * n], b[0:n * n], c[0:n * n]))
  OMP(target teams distribute parallel for simd collapse(2))
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) {
      double sum = 0;
      ACC(loop seq)
      for (int k = 0; k < n; k++) sum += a[i * n + k] * b[k * n + j];
      c[i * n + j] = sum;
    }
}
static void step(void) { gemm(N, A, B, C); }
#else
__global__ void gemm(int n, const double *a, const double *b, double *c) {
  __shared__ double ta[64][17], tb[16][64];
  int x = threadIdx.x, y = threadIdx.y, row = blockIdx.y * 64 + y, col = blockIdx.x * 64 + x;
  double sum[4][4] = {};
  for (int k0 = 0; k0 < n; k0 += 16) {
    for (int r = 0; r < 64; r += 16) {
      ta[y + r][x] = row + r < n && k0 + x < n ? a[(row + r) * n + k0 + x] : 0;
      tb[y][x + r] = k0 + y < n && col + r < n ? b[(k0 + y) * n + col + r] : 0;
    }
    __syncthreads();
    for (int k = 0; k < 16; k++)
      for (int r = 0; r < 4; r++)
        for (int s = 0; s < 4; s++) sum[r][s] += ta[y + 16 * r][k] * tb[k][x + 16 * s];
    __syncthreads();
  }
  for (int r = 0; r < 4; r++)
    for (int s = 0; s < 4; s++)
      if (row + 16 * r < n && col + 16 * s < n) c[(row + 16 * r) * n + col + 16 * s] = sum[r][s];
}
static void step(void) {
  gemm<<<dim3(blocks(N, 64), blocks(N, 64)), dim3(16, 16)>>>(N, dev(A), dev(B), dev(C)), wait_for_device();
}
#endif
