// SPDX-License-Identifier: GPL-3.0-or-later
// Burgers' equation in three dimensions by fifth-order WENO, with lambdas over boxes of cells.
#include <cmath>

#include "yardstick.h"

struct Box {
  int low[3], high[3];
  Box faces(int axis) const {
    Box b = *this;
    b.high[axis]++;
    return b;
  }
};

// Cell values in device memory, with three ghost cells on each side.
constexpr int ghosts = 3;
struct Field {
  double* data;
  long row, plane;
  DEVICE double& operator()(int i, int j, int k) const {
    return data[(i + ghosts) + (j + ghosts) * row + (k + ghosts) * plane];
  }
};

#ifndef __CUDACC__
static double* dev(double* p) {
  double* address = p;
  ACC(host_data use_device(p))
  OMP(target data use_device_ptr(p))
  address = p;
  return address;
}

template <class Body>
static void for_each_cell(const Box& box, Body body) {
  const int i0 = box.low[0], j0 = box.low[1], k0 = box.low[2];
  const int i1 = box.high[0], j1 = box.high[1], k1 = box.high[2];
  ACC(parallel loop collapse(3) copyin(body))
  OMP(target teams distribute parallel for collapse(3))
  for (int k = k0; k < k1; k++)
    for (int j = j0; j < j1; j++)
      for (int i = i0; i < i1; i++) body(i, j, k);
}
#else
// Cells are numbered straight through the box, so that ragged sides waste no lanes.
template <class Body>
__global__ void each_cell(Box box, unsigned nx, unsigned ny, unsigned count, Body body) {
  unsigned t = blockIdx.x * blockDim.x + threadIdx.x;
  if (t < count) body(box.low[0] + t % nx, box.low[1] + t / nx % ny, box.low[2] + t / nx / ny);
}

template <class Body>
static void for_each_cell(const Box& box, Body body) {
  unsigned nx = box.high[0] - box.low[0], ny = box.high[1] - box.low[1];
  unsigned count = nx * ny * (box.high[2] - box.low[2]);
  each_cell<<<blocks(count, 256), 256>>>(box, nx, ny, count, body), wait_for_device();
}
#endif

static DEVICE double square(double x) { return x * x; }

// The value at the face between C and D, from the side of C.
static DEVICE double reconstruct(double a, double b, double c, double d, double e) {
  const double roughness[3] = {
      13.0 / 12 * square(a - 2 * b + c) + 0.25 * square(a - 4 * b + 3 * c),
      13.0 / 12 * square(b - 2 * c + d) + 0.25 * square(b - d),
      13.0 / 12 * square(c - 2 * d + e) + 0.25 * square(3 * c - 4 * d + e)};
  const double candidate[3] = {2 * a - 7 * b + 11 * c, -b + 5 * c + 2 * d, 2 * c + 5 * d - e};
  const double ideal[3] = {0.1, 0.6, 0.3};
  double value = 0, total = 0;
  for (int s = 0; s < 3; s++) {
    double weight = ideal[s] / square(1e-6 + roughness[s]);
    value += weight * candidate[s], total += weight;
  }
  return value / (6 * total);
}

template <int Axis>
void face_fluxes(const Box& box, Field u, Field flux) {
  for_each_cell(box.faces(Axis), [=] DEVICE(int i, int j, int k) {
    double v[6];
    for (int s = -3; s < 3; s++)
      v[s + 3] = u(i + s * (Axis == 0), j + s * (Axis == 1), k + s * (Axis == 2));
    double left = reconstruct(v[0], v[1], v[2], v[3], v[4]);
    double right = reconstruct(v[5], v[4], v[3], v[2], v[1]);
    double speed = std::fmax(std::fabs(left), std::fabs(right));
    flux(i, j, k) = 0.25 * (left * left + right * right) - 0.5 * speed * (right - left);
  });
}

void advance(const Box& box, double ratio, Field u, Field fx, Field fy, Field fz) {
  face_fluxes<0>(box, u, fx), face_fluxes<1>(box, u, fy), face_fluxes<2>(box, u, fz);
  for_each_cell(box, [=] DEVICE(int i, int j, int k) {
    u(i, j, k) -= ratio * (fx(i + 1, j, k) - fx(i, j, k) + fy(i, j + 1, k) - fy(i, j, k) +
                           fz(i, j, k + 1) - fz(i, j, k));
  });
}

static Box Domain;
static long Row, Plane;
static double *U, *Flux[3];

static void setup() {
  Domain = {{0, 0, 0}, {pick(208, 35), pick(192, 18), pick(176, 13)}};
  Row = Domain.high[0] + 2 * ghosts, Plane = Row * (Domain.high[1] + 2 * ghosts);
  size_t cells = Plane * (Domain.high[2] + 2 * ghosts);
  U = randomize(zero_f64(cells, RESULT_F64), cells, -1, 2);
  for (double*& flux : Flux) flux = zero_f64(cells, INPUT);
}

static void step() {
  auto field = [](double* p) { return Field{dev(p), Row, Plane}; };
  advance(Domain, 0.1, field(U), field(Flux[0]), field(Flux[1]), field(Flux[2]));
}
