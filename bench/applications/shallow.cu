// SPDX-License-Identifier: GPL-3.0-or-later
/* The CUDA twin of shallow.f90.  */
#include "yardstick.h"
static int M, N;
static double *U, *V, *P, *MassU, *MassV, *Vorticity, *Head;

static void setup(void) {
  M = pick(400, 50), N = pick(300, 37);
  U = randomize(zero_f64(M * N, RESULT_F64), M * N, -0.1, 0.2);
  V = randomize(zero_f64(M * N, RESULT_F64), M * N, -0.1, 0.2);
  P = randomize(zero_f64(M * N, RESULT_F64), M * N, 1, 0.2);
  MassU = zero_f64(M * N, INPUT), MassV = zero_f64(M * N, INPUT);
  Vorticity = zero_f64(M * N, INPUT), Head = zero_f64(M * N, INPUT);
}

typedef const double *__restrict__ input;
typedef double *__restrict__ output;

/* This thread's cell, and the offsets of its neighbours.  */
struct Cell {
  bool inside;
  int at, east, west, north, south;
};
__device__ Cell cell(int m, int n) {
  int i = blockIdx.x * 32 + threadIdx.x, j = blockIdx.y * 8 + threadIdx.y;
  return {i < m && j < n,      j * m + i, i == m - 1 ? 1 - m : 1, i == 0 ? m - 1 : -1,
          j == n - 1 ? (1 - n) * m : m, j == 0 ? (n - 1) * m : -m};
}

__global__ void diagnose(int m, int n, input u, input v, input p, output mass_u, output mass_v,
                         output vorticity, output head) {
  auto [inside, c, east, west, north, south] = cell(m, n);
  if (!inside) return;
  mass_u[c] = 0.5 * (p[c] + p[c + west]) * u[c];
  mass_v[c] = 0.5 * (p[c] + p[c + south]) * v[c];
  vorticity[c] = 4 * (v[c] - v[c + west] - u[c] + u[c + south]) /
                 (p[c] + p[c + west] + p[c + south] + p[c + west + south]);
  head[c] = p[c] + 0.25 * (u[c + east] * u[c + east] + u[c] * u[c] + v[c + north] * v[c + north] +
                           v[c] * v[c]);
}

__global__ void advance(int m, int n, double dt, output u, output v, output p, input mass_u,
                        input mass_v, input vorticity, input head) {
  auto [inside, c, east, west, north, south] = cell(m, n);
  if (!inside) return;
  double flow_v = mass_v[c + north] + mass_v[c + west + north] + mass_v[c + west] + mass_v[c];
  double flow_u = mass_u[c + east] + mass_u[c] + mass_u[c + south] + mass_u[c + east + south];
  u[c] += dt * (head[c + west] - head[c] + 0.125 * (vorticity[c + north] + vorticity[c]) * flow_v);
  v[c] += dt * (head[c + south] - head[c] - 0.125 * (vorticity[c + east] + vorticity[c]) * flow_u);
  p[c] -= dt * (mass_u[c + east] - mass_u[c] + mass_v[c + north] - mass_v[c]);
}

static void step(void) {
  dim3 grid(blocks(M, 32), blocks(N, 8)), block(32, 8);
  double *u = dev(U), *v = dev(V), *p = dev(P), *mass_u = dev(MassU), *mass_v = dev(MassV);
  for (int time = 0; time < 10; time++) {
    diagnose<<<grid, block>>>(M, N, u, v, p, mass_u, mass_v, dev(Vorticity), dev(Head));
    wait_for_device();
    advance<<<grid, block>>>(M, N, 0.01, u, v, p, mass_u, mass_v, dev(Vorticity), dev(Head));
    wait_for_device();
  }
}
