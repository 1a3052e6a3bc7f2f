// SPDX-License-Identifier: GPL-3.0-or-later
/* An image filter whose size is known only at run time.  The CUDA build keeps a tile and the filter
   in shared memory, and computes four pixels a thread.  */
#include "yardstick.h"
static int Width, Height, Size;
static float *Image, *Filter, *Result;

static void setup(void) {
  Width = pick(4000, 150), Height = pick(3000, 67), Size = pick(7, 5);
  Image = random_f32((Width + Size - 1) * (Height + Size - 1), INPUT);
  Filter = random_f32(Size * Size, INPUT);
  Result = (float *)resident(Width * Height * sizeof(float), RESULT_F32);
}

#ifndef __CUDACC__
static void convolve(int width, int height, int size, const float *image, const float *filter,
                     float *result) {
  int pitch = width + size - 1;
  ACC(parallel loop gang present(image[0:pitch * (height + size - 1)], filter[0:size * size],
                                 result[0:width * height]))
  OMP(target teams distribute parallel for collapse(2))
  for (int y = 0; y < height; y++) {
    ACC(loop vector)
    for (int x = 0; x < width; x++) {
      float sum = 0;
      for (int j = 0; j < size; j++)
        for (int i = 0; i < size; i++) sum += filter[j * size + i] * image[(y + j) * pitch + x + i];
      result[y * width + x] = sum;
    }
  }
}
static void step(void) { convolve(Width, Height, Size, Image, Filter, Result); }
#else
__global__ void convolve(int width, int height, int size, const float *__restrict__ image,
                         const float *__restrict__ filter, float *__restrict__ result) {
  extern __shared__ float tile[];
  int pitch = width + size - 1, side = 32 + size - 1, left = blockIdx.x * 32, top = blockIdx.y * 32;
  float *weights = tile + side * side, sum[4] = {0};
  for (int i = threadIdx.y * 32 + threadIdx.x; i < size * size; i += 256) weights[i] = filter[i];
  for (int y = threadIdx.y; y < side && top + y < height + size - 1; y += 8)
    for (int x = threadIdx.x; x < side && left + x < pitch; x += 32)
      tile[y * side + x] = image[(top + y) * pitch + left + x];
  __syncthreads();
  for (int j = 0; j < size; j++)
    for (int i = 0; i < size; i++)
      UNROLL
      for (int r = 0; r < 4; r++)
        sum[r] += weights[j * size + i] * tile[(threadIdx.y + 8 * r + j) * side + threadIdx.x + i];
  UNROLL
  for (int r = 0; r < 4; r++) {
    int x = left + threadIdx.x, y = top + threadIdx.y + 8 * r;
    if (x < width && y < height) result[y * width + x] = sum[r];
  }
}
static void step(void) {
  size_t shared = ((31 + Size) * (31 + Size) + Size * Size) * sizeof(float);
  convolve<<<dim3(blocks(Width, 32), blocks(Height, 32)), dim3(32, 8), shared>>>(
      Width, Height, Size, dev(Image), dev(Filter), dev(Result));
  wait_for_device();
}
#endif
