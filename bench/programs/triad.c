// SPDX-License-Identifier: GPL-3.0-or-later
/* STREAM triad in double: bandwidth.  */
#include "yardstick.h"
static int N;
static double *A, *B, *C;
static void setup(void) {
  N = pick(1 << 26, 100003);
  A = random_f64(N, RESULT_F64), B = random_f64(N, INPUT), C = random_f64(N, INPUT);
}
#ifndef __CUDACC__
static void triad(int n, double s, double *a, const double *b, const double *c) {
  ACC(parallel loop present(a[0:n], b[0:n], c[0:n]))
  OMP(target teams distribute parallel for simd)
  for (int i = 0; i < n; i++) a[i] = b[i] + s * c[i];
}
static void step(void) { triad(N, 0.4, A, B, C); }
#else
__global__ void triad(int n, double s, double *a, const double *b, const double *c) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) a[i] = b[i] + s * c[i];
}
static void step(void) { triad<<<blocks(N, 256), 256>>>(N, 0.4, dev(A), dev(B), dev(C)), wait_for_device(); }
#endif
