// SPDX-License-Identifier: GPL-3.0-or-later
// The CUDA twin of fortran.f90.
#include "yardstick.h"

enum { ARRAYS = 10 };
static int N;
static double* A[ARRAYS];

static void setup(void) {
  N = pick(4096, 256), launches_per_step = 200;
  for (int a = 0; a < ARRAYS; a++) A[a] = random_f64(N, a == 0 ? RESULT_F64 : INPUT);
}

struct arrays {
  double* a[ARRAYS];
};

__global__ void add_products(int n, struct arrays on) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  double** a = on.a;
  if (i < n)
    a[0][i] += a[1][i] * a[2][i] + a[3][i] * a[4][i] + a[5][i] * a[6][i] + a[7][i] * a[8][i] + a[9][i];
}

static void step(void) {
  struct arrays on;
  for (int a = 0; a < ARRAYS; a++) on.a[a] = dev(A[a]);
  for (int k = 0; k < launches_per_step; k++)
    add_products<<<blocks(N, 128), 128>>>(N, on), wait_for_device();
}
