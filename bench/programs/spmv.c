// SPDX-License-Identifier: GPL-3.0-or-later
/* CSR matrix times vector with short rows of uneven length.  */
#include "yardstick.h"
static int N, *Start, *Column;
static double *Value, *X, *Y;
static void setup(void) {
  N = pick(2000000, 3001);
  Start = (int *)resident((N + 1) * sizeof(int), INPUT);
  for (int i = 0; i < N; i++) Start[i + 1] = Start[i] + 15 + (int)(24 * uniform());
  Column = (int *)resident(Start[N] * sizeof(int), INPUT);
  for (int i = 0; i < N; i++)
    for (int k = Start[i]; k < Start[i + 1]; k++) Column[k] = (i + (k - Start[i]) / 3 * 126 + (k - Start[i]) % 3) % N;
  Value = random_f64(Start[N], INPUT), X = random_f64(N, INPUT), Y = random_f64(N, RESULT_F64);
}
#ifndef __CUDACC__
static void spmv(int n, const int *start, const int *column, const double *value, const double *x, double *y) {
  ACC(parallel loop gang present(start[0:1], column[0:1], value[0:1], x[0:n], y[0:n]))
  OMP(target teams distribute)
  for (int i = 0; i < n; i++) {
    double sum = 0;
    ACC(loop vector reduction(+: sum))
    OMP(parallel for simd reduction(+: sum))
    for (int k = start[i]; k < start[i + 1]; k++) sum += value[k] * x[column[k]];
    y[i] = sum;
  }
}
static void step(void) { spmv(N, Start, Column, Value, X, Y); }
#else
__global__ void spmv(int n, const int *start, const int *column, const double *value, const double *x, double *y) {
  int i = blockIdx.x * 32 + threadIdx.y;
  double sum = 0;
  if (i < n)
    for (int k = start[i] + threadIdx.x; k < start[i + 1]; k += 8) sum += value[k] * x[column[k]];
  for (int d = 4; d; d /= 2) sum += __shfl_xor_sync(~0u, sum, d);
  if (i < n && threadIdx.x == 0) y[i] = sum;
}
static void step(void) {
  spmv<<<blocks(N, 32), dim3(8, 32)>>>(N, dev(Start), dev(Column), dev(Value), dev(X), dev(Y)), wait_for_device();
}
#endif
