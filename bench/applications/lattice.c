// SPDX-License-Identifier: GPL-3.0-or-later
/* Lattice Boltzmann flow, D3Q19 in single precision: constant tables, a private array, obstacles.  */
#include "yardstick.h"
enum { Q = 19 };
OMP(declare target)
static const DEVICE int cx[Q] = {0, 1, -1, 0, 0, 0, 0, 1, -1, 1, -1, 1, -1, 1, -1, 0, 0, 0, 0};
static const DEVICE int cy[Q] = {0, 0, 0, 1, -1, 0, 0, 1, -1, -1, 1, 0, 0, 0, 0, 1, -1, 1, -1};
static const DEVICE int cz[Q] = {0, 0, 0, 0, 0, 1, -1, 0, 0, 0, 0, 1, -1, -1, 1, 1, -1, -1, 1};
static const DEVICE int opposite[Q] = {0, 2, 1, 4, 3, 6, 5, 8, 7, 10, 9, 12, 11, 14, 13, 16, 15, 18, 17};
OMP(end declare target)
ACC(declare copyin(cx, cy, cz, opposite))
#define WEIGHT(q) ((q) == 0 ? 1.0f / 3 : (q) < 7 ? 1.0f / 18 : 1.0f / 36)
static int NX, NY, NZ;
static float *Even, *Odd;
static unsigned char *Solid;

static void setup(void) {
  NX = pick(128, 37), NY = pick(100, 11), NZ = pick(96, 9);
  int cells = NX * NY * NZ;
  Even = random_f32(Q * cells, RESULT_F32), Odd = (float *)resident(Q * cells * sizeof(float), INPUT);
  for (int q = 0; q < Q; q++)
    for (int i = q * cells; i < (q + 1) * cells; i++) Even[i] = WEIGHT(q) * (16 + 4 * Even[i]);
  Solid = (unsigned char *)resident(cells, INPUT);
  for (int i = 0; i < cells; i++) Solid[i] = uniform() < 0.02;
}

ACC(routine seq)
static inline DEVICE int wrap(int x, int n) { return x < 0 ? n - 1 : x == n ? 0 : x; }

ACC(routine seq)
static inline DEVICE void update(int x, int y, int z, int nx, int ny, int nz, float omega,
                                 const unsigned char *solid, const float *in, float *out) {
  int cells = nx * ny * nz, cell = (z * ny + y) * nx + x;
  float f[Q], density = 0, ux = 0, uy = 0, uz = 0;
  UNROLL
  for (int q = 0; q < Q; q++) {
    f[q] = in[q * cells + (wrap(z - cz[q], nz) * ny + wrap(y - cy[q], ny)) * nx + wrap(x - cx[q], nx)];
    density += f[q], ux += cx[q] * f[q], uy += cy[q] * f[q], uz += cz[q] * f[q];
  }
  ux /= density, uy /= density, uz /= density;
  float base = 1 - 1.5f * (ux * ux + uy * uy + uz * uz);
  UNROLL
  for (int q = 0; q < Q; q++) {
    float along = 3 * (cx[q] * ux + cy[q] * uy + cz[q] * uz);
    float equilibrium = WEIGHT(q) * density * (base + along + 0.5f * along * along);
    out[q * cells + cell] = solid[cell] ? f[opposite[q]] : f[q] + omega * (equilibrium - f[q]);
  }
}

#ifndef __CUDACC__
static void sweep(int nx, int ny, int nz, float omega, const unsigned char *solid, const float *in,
                  float *out) {
  int cells = nx * ny * nz;
  ACC(parallel loop collapse(3) present(solid[0:cells], in[0:Q * cells], out[0:Q * cells]))
  OMP(target teams distribute parallel for collapse(3))
  for (int z = 0; z < nz; z++)
    for (int y = 0; y < ny; y++)
      for (int x = 0; x < nx; x++) update(x, y, z, nx, ny, nz, omega, solid, in, out);
}
#else
__global__ void update_all(int nx, int ny, int nz, float omega,
                           const unsigned char *__restrict__ solid, const float *__restrict__ in,
                           float *__restrict__ out) {
  int x = blockIdx.x * blockDim.x + threadIdx.x;
  if (x < nx) update(x, blockIdx.y, blockIdx.z, nx, ny, nz, omega, solid, in, out);
}
static void sweep(int nx, int ny, int nz, float omega, unsigned char *solid, float *in, float *out) {
  update_all<<<dim3(blocks(nx, 128), ny, nz), 128>>>(nx, ny, nz, omega, dev(solid), dev(in), dev(out));
  wait_for_device();
}
#endif

static void step(void) {
  sweep(NX, NY, NZ, 1.2f, Solid, Even, Odd);
  sweep(NX, NY, NZ, 1.2f, Solid, Odd, Even);
}
