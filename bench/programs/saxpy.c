// SPDX-License-Identifier: GPL-3.0-or-later
/* y += a x in float: bandwidth with narrow elements.  */
#include "yardstick.h"
static int N;
static float *X, *Y;
static void setup(void) {
  N = pick((1 << 27) + 3, 100003);
  X = random_f32(N, INPUT), Y = random_f32(N, RESULT_F32);
}
#ifndef __CUDACC__
static void saxpy(int n, float a, const float *x, float *y) {
  ACC(parallel loop present(x[0:n], y[0:n]))
  OMP(target teams distribute parallel for simd)
  for (int i = 0; i < n; i++) y[i] += a * x[i];
}
static void step(void) { saxpy(N, 0.5f, X, Y); }
#else
__global__ void saxpy(int n, float a, const float *x, float *y) {
  int i = 4 * (blockIdx.x * blockDim.x + threadIdx.x);
  if (i + 4 <= n) {
    float4 u = *(const float4 *)(x + i), v = *(float4 *)(y + i);
    *(float4 *)(y + i) = make_float4(v.x + a * u.x, v.y + a * u.y, v.z + a * u.z, v.w + a * u.w);
  } else
    for (; i < n; i++) y[i] += a * x[i];
}
static void step(void) { saxpy<<<blocks(N, 1024), 256>>>(N, 0.5f, dev(X), dev(Y)), wait_for_device(); }
#endif
