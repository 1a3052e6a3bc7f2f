// SPDX-License-Identifier: GPL-3.0-or-later
/* Acoustic waves in three dimensions: an eighth-order stencil in float, two time levels a step.  */
#include "yardstick.h"
enum { RADIUS = 4 };
static int NX, NY, NZ;
static float *Even, *Odd, *Courant, *Weights;

static void setup(void) {
  static const float second_derivative[] = {-205.f / 72, 8.f / 5, -1.f / 5, 8.f / 315, -1.f / 560};
  NX = pick(360, 45), NY = pick(328, 27), NZ = pick(264, 22);
  size_t points = (size_t)NX * NY * NZ;
  Even = random_f32(points, RESULT_F32), Odd = random_f32(points, RESULT_F32);
  Courant = random_f32(points, INPUT);
  for (size_t i = 0; i < points; i++) Courant[i] = 0.03f + 0.1f * Courant[i];
  Weights = (float*)resident(sizeof second_derivative, INPUT);
  memcpy(Weights, second_derivative, sizeof second_derivative);
}

#ifndef __CUDACC__
#define AT(i, j, k) (((size_t)(k)*ny + (j)) * nx + (i))

/* OTHER holds the previous level, and gets the next.  */
static void propagate(int nx, int ny, int nz, const float* w, const float* courant, const float* u,
                      float* other) {
  ACC(parallel loop collapse(3) default(present))
  OMP(target teams distribute parallel for simd collapse(3))
  for (int k = RADIUS; k < nz - RADIUS; k++)
    for (int j = RADIUS; j < ny - RADIUS; j++)
      for (int i = RADIUS; i < nx - RADIUS; i++) {
        float laplacian = 3 * w[0] * u[AT(i, j, k)];
        for (int r = 1; r <= RADIUS; r++)
          laplacian += w[r] * (u[AT(i + r, j, k)] + u[AT(i - r, j, k)] + u[AT(i, j + r, k)] +
                               u[AT(i, j - r, k)] + u[AT(i, j, k + r)] + u[AT(i, j, k - r)]);
        other[AT(i, j, k)] =
            2 * u[AT(i, j, k)] - other[AT(i, j, k)] + courant[AT(i, j, k)] * laplacian;
      }
}

static void step(void) {
  propagate(NX, NY, NZ, Weights, Courant, Even, Odd);
  propagate(NX, NY, NZ, Weights, Courant, Odd, Even);
}
#else
enum { WIDTH = 32, HEIGHT = 16, DEPTH = 32 };
struct Stencil {
  float w[RADIUS + 1];
};

/* A block marches along z, with a plane in shared memory and each column in registers.  */
__global__ void propagate(int nx, int ny, int nz, Stencil s, const float* __restrict__ courant,
                          const float* __restrict__ u, float* __restrict__ other) {
  __shared__ float tile[HEIGHT + 2 * RADIUS][WIDTH + 2 * RADIUS];
  int x = RADIUS + threadIdx.x, y = RADIUS + threadIdx.y;
  int i = blockIdx.x * WIDTH + x, j = blockIdx.y * HEIGHT + y;
  int first = RADIUS + blockIdx.z * DEPTH, last = min(first + DEPTH, nz - RADIUS);
  bool exists = i < nx && j < ny, interior = i < nx - RADIUS && j < ny - RADIUS;
  int plane = nx * ny, at = first * plane + j * nx + i;
  float column[2 * RADIUS + 1];
  UNROLL
  for (int r = 0; r < 2 * RADIUS; r++) column[r + 1] = exists ? u[at + (r - RADIUS) * plane] : 0;
  for (int k = first; k < last; k++, at += plane) {
    UNROLL
    for (int r = 0; r < 2 * RADIUS; r++) column[r] = column[r + 1];
    __syncthreads();
    if (exists) {
      column[2 * RADIUS] = u[at + RADIUS * plane];
      tile[y][x] = column[RADIUS];
      if (threadIdx.y < RADIUS) {
        tile[y - RADIUS][x] = u[at - RADIUS * nx];
        if (j + HEIGHT < ny) tile[y + HEIGHT][x] = u[at + HEIGHT * nx];
      }
      if (threadIdx.x < RADIUS) {
        tile[y][x - RADIUS] = u[at - RADIUS];
        if (i + WIDTH < nx) tile[y][x + WIDTH] = u[at + WIDTH];
      }
    }
    __syncthreads();
    if (!interior) continue;
    float laplacian = 3 * s.w[0] * column[RADIUS];
    UNROLL
    for (int r = 1; r <= RADIUS; r++)
      laplacian += s.w[r] * (tile[y][x + r] + tile[y][x - r] + tile[y + r][x] + tile[y - r][x] +
                             column[RADIUS + r] + column[RADIUS - r]);
    other[at] = 2 * column[RADIUS] - other[at] + courant[at] * laplacian;
  }
}

static void step(void) {
  Stencil s;
  memcpy(s.w, Weights, sizeof s.w);
  dim3 grid(blocks(NX - 2 * RADIUS, WIDTH), blocks(NY - 2 * RADIUS, HEIGHT),
            blocks(NZ - 2 * RADIUS, DEPTH));
  dim3 block(WIDTH, HEIGHT);
  propagate<<<grid, block>>>(NX, NY, NZ, s, dev(Courant), dev(Even), dev(Odd)), wait_for_device();
  propagate<<<grid, block>>>(NX, NY, NZ, s, dev(Courant), dev(Odd), dev(Even)), wait_for_device();
}
#endif
