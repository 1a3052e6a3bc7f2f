// SPDX-License-Identifier: GPL-3.0-or-later
/* The CUDA twin of multigrid.f90.  */
#include "yardstick.h"
static int Depth;
static struct {
  int n;
  double *u, *f, *r;
} Levels[7];

static void setup(void) {
  Depth = pick(7, 4);
  for (int l = 0; l < Depth; l++) {
    int n = (3 << (Depth - 1 - l)) - 1, points = (n + 2) * (n + 2) * (n + 2);
    Levels[l] = {n, zero_f64(points, l ? INPUT : RESULT_F64), zero_f64(points, INPUT),
                 zero_f64(points, INPUT)};
    if (l == 0) randomize(Levels[l].f, points, -1, 2);
  }
}

__device__ int at(int n, int i, int j, int k) { return (k * (n + 2) + j) * (n + 2) + i; }
__device__ int3 point() {
  return make_int3(1 + blockIdx.x * 32 + threadIdx.x, 1 + blockIdx.y * 8 + threadIdx.y,
                   1 + blockIdx.z);
}
__device__ double plus_neighbours(double f, int n, const double *u) {
  int row = n + 2, plane = row * row;
  return f + u[-1] + u[1] + u[-row] + u[row] + u[-plane] + u[plane];
}

__global__ void relax(int n, int colour, double *u, const double *__restrict__ f) {
  auto [pair, j, k] = point();
  int i = 2 * pair - 1 + (j + k + colour) % 2, p = at(n, i, j, k);
  if (i <= n && j <= n) u[p] = plus_neighbours(f[p], n, u + p) * (1 / 6.0);
}

__global__ void residual(int n, const double *__restrict__ u, const double *__restrict__ f,
                         double *__restrict__ r) {
  auto [i, j, k] = point();
  int p = at(n, i, j, k);
  if (i <= n && j <= n) r[p] = plus_neighbours(f[p], n, u + p) - 6 * u[p];
}

__global__ void coarsen(int n, const double *__restrict__ r, double *__restrict__ f,
                        double *__restrict__ u) {
  auto [i, j, k] = point();
  if (i > n || j > n) return;
  double total = 0;
  UNROLL
  for (int c = -1; c <= 1; c++)
    UNROLL
    for (int b = -1; b <= 1; b++)
      UNROLL
      for (int a = -1; a <= 1; a++)
        total += (2 - abs(a)) * (2 - abs(b)) * (2 - abs(c)) *
                 r[at(2 * n + 1, 2 * i + a, 2 * j + b, 2 * k + c)];
  f[at(n, i, j, k)] = total / 16, u[at(n, i, j, k)] = 0;
}

__global__ void correct(int n, const double *__restrict__ e, double *__restrict__ u) {
  auto [i, j, k] = point();
  if (i > n || j > n) return;
  double total = 0;
  UNROLL
  for (int c = 0; c < 8; c++)
    total += e[at(n / 2, (i + c % 2) / 2, (j + c / 2 % 2) / 2, (k + c / 4) / 2)];
  u[at(n, i, j, k)] += 0.125 * total;
}

template <class Kernel, class... Arguments>
static void run(Kernel kernel, int columns, int n, Arguments... arguments) {
  kernel<<<dim3(blocks(columns, 32), blocks(n, 8), n), dim3(32, 8)>>>(n, arguments...);
  wait_for_device();
}

static void smooth(int n, double *u, const double *f) {
  for (int colour = 0; colour < 2; colour++) run(relax, (n + 1) / 2, n, colour, u, f);
}

static void v_cycle(int l) {
  int n = Levels[l].n;
  double *u = dev(Levels[l].u), *f = dev(Levels[l].f), *r = dev(Levels[l].r);
  smooth(n, u, f);
  if (l + 1 < Depth) {
    run(residual, n, n, u, f, r);
    run(coarsen, n / 2, n / 2, r, dev(Levels[l + 1].f), dev(Levels[l + 1].u));
    v_cycle(l + 1);
    run(correct, n, n, dev(Levels[l + 1].u), u);
  }
  smooth(n, u, f);
}

static void step(void) { v_cycle(0); }
