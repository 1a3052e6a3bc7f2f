// SPDX-License-Identifier: GPL-3.0-or-later
// Kernels with barriers, for OpenCL and for nvcc.  Work-groups have 256 items, and data is a square
// of side `n`.
#ifdef __CUDACC__
#define __kernel extern "C" __global__
#define __global
#define __local __shared__
#define barrier(flags) __syncthreads()
#define get_local_id(axis) threadIdx.x
#define get_group_id(axis) blockIdx.x
#endif

__kernel void product(__global const float* in, __global float* out, long side) {
  __local float a[16][16], b[16][16];
  const int n = side, x = get_local_id(0) % 16, y = get_local_id(0) / 16;
  const int row = get_group_id(0) / (n / 16) * 16 + y, column = get_group_id(0) % (n / 16) * 16 + x;
  float sum = 0;
  for (int first = 0; first < n; first += 16) {
    a[y][x] = in[row * n + first + x];
    b[y][x] = in[(first + y) * n + column];
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int k = 0; k < 16; k++) sum += a[y][k] * b[k][x];
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  out[row * n + column] = sum;
}

__kernel void transpose(__global const float* in, __global float* out, long side) {
  __local float tile[16][17];
  const int n = side, x = get_local_id(0) % 16, y = get_local_id(0) / 16;
  const int row = get_group_id(0) / (n / 16) * 16, column = get_group_id(0) % (n / 16) * 16;
  tile[y][x] = in[(row + y) * n + column + x];
  barrier(CLK_LOCAL_MEM_FENCE);
  out[(column + y) * n + row + x] = tile[x][y];
}

__kernel void tree_sum(__global const float* in, __global float* out, long side) {
  __local float sums[256];
  const int t = get_local_id(0);
  sums[t] = in[get_group_id(0) * 256 + t];
  for (int rest = 128; rest > 0; rest /= 2) {
    barrier(CLK_LOCAL_MEM_FENCE);
    if (t < rest) sums[t] += sums[t + rest];
  }
  if (t == 0) out[get_group_id(0)] = sums[0];
}

__kernel void scan(__global const float* in, __global float* out, long side) {
  __local float sums[256];
  const int t = get_local_id(0);
  float sum = in[get_group_id(0) * 256 + t];
  for (int distance = 1; distance < 256; distance *= 2) {
    sums[t] = sum;
    barrier(CLK_LOCAL_MEM_FENCE);
    if (t >= distance) sum += sums[t - distance];
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  out[get_group_id(0) * 256 + t] = sum;
}
