// SPDX-License-Identifier: GPL-3.0-or-later
/* All-pairs gravity over an array of structs: arithmetic, IEEE sqrt and division.  */
#include "yardstick.h"
struct body { float x, y, z, mass; };
static int N;
static struct body *Bodies, *Pull;
static void setup(void) {
  N = pick(70000, 401);
  Bodies = (struct body *)random_f32(4 * N, INPUT), Pull = (struct body *)random_f32(4 * N, RESULT_F32);
}
#define ADD_PULL(from)                                                        \
  float dx = from.x - me.x, dy = from.y - me.y, dz = from.z - me.z;           \
  float r2 = dx * dx + dy * dy + dz * dz + 0.01f, s = from.mass / (r2 * sqrtf(r2)); \
  x += s * dx, y += s * dy, z += s * dz
#ifndef __CUDACC__
static void attract(int n, const struct body *bodies, struct body *pull) {
  ACC(parallel loop present(bodies[0:n], pull[0:n]))
  OMP(target teams distribute parallel for simd)
  for (int i = 0; i < n; i++) {
    struct body me = bodies[i];
    float x = 0, y = 0, z = 0;
    for (int j = 0; j < n; j++) { ADD_PULL(bodies[j]); }
    pull[i].x = x, pull[i].y = y, pull[i].z = z;
  }
}
static void step(void) { attract(N, Bodies, Pull); }
#else
__global__ void attract(int n, const float4 *bodies, struct body *pull) {
  __shared__ __align__(16) struct body tile[128];
  int i = blockIdx.x * 128 + threadIdx.x;
  float4 me = bodies[min(i, n - 1)];
  float x = 0, y = 0, z = 0;
  for (int first = 0; first < n; first += 128) {
    ((float4 *)tile)[threadIdx.x] = bodies[min(first + (int)threadIdx.x, n - 1)];
    __syncthreads();
    for (int j = 0; j < min(128, n - first); j++) { ADD_PULL(tile[j]); }
    __syncthreads();
  }
  if (i < n) pull[i].x = x, pull[i].y = y, pull[i].z = z;
}
static void step(void) { attract<<<blocks(N, 128), 128>>>(N, (float4 *)dev(Bodies), dev(Pull)), wait_for_device(); }
#endif
