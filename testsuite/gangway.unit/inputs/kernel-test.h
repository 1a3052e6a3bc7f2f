// SPDX-License-Identifier: GPL-3.0-or-later
// For CUDA kernels that check themselves.  Each gets zeroed scratch memory, and its name ends in
// its geometry: name_BLOCKS_X_Y.
#pragma once

struct Scratch {
  unsigned failed_line;
  unsigned finished_threads;
  unsigned words[4096];
  unsigned long long longs[64];
  double doubles[64];
  float floats[4096];
};

#define EXPECT(condition) \
  if (!(condition)) atomicMax(&s->failed_line, __LINE__)

// `t` is the thread's number in its block.
#define TEST(name, blocks, width, height)                                       \
  __device__ __forceinline__ void name(Scratch* s, unsigned t);                 \
  extern "C" __global__ void name##_##blocks##_##width##_##height(Scratch* s) { \
    name(s, threadIdx.x + blockDim.x * threadIdx.y);                            \
    atomicAdd(&s->finished_threads, 1);                                         \
  }                                                                             \
  __device__ __forceinline__ void name(Scratch* s, unsigned t)

#ifdef __CUDACC__
// Hides a value from the optimiser.
__device__ __forceinline__ unsigned opaque(unsigned value) {
  asm volatile("mov.b32 %0, %0;" : "+r"(value));
  return value;
}
#endif
