// SPDX-License-Identifier: GPL-3.0-or-later
// Lennard-Jones molecular dynamics: neighbour lists, arrays of structs and overloaded operators.
// The CUDA build gives each atom four lanes.
#include <array>
#include <vector>

#include "yardstick.h"

struct Vector {
  double x, y, z;
  DEVICE Vector operator-(const Vector &v) const { return {x - v.x, y - v.y, z - v.z}; }
  DEVICE Vector operator*(double s) const { return {x * s, y * s, z * s}; }
  DEVICE Vector &operator+=(const Vector &v) {
    x += v.x, y += v.y, z += v.z;
    return *this;
  }
  DEVICE double squared() const { return x * x + y * y + z * z; }
};

struct LennardJones {
  double epsilon, sigma6, cutoff_squared;
  DEVICE void add(const Vector &d, Vector &force, double &energy) const {
    double r2 = d.squared();
    if (r2 >= cutoff_squared) return;
    double inverse = 1 / r2, s6 = sigma6 * inverse * inverse * inverse;
    force += d * (48 * epsilon * s6 * (s6 - 0.5) * inverse);
    energy += 2 * epsilon * s6 * (s6 - 1);
  }
};

constexpr int max_neighbours = 80;
constexpr double time_step = 0.002;
static LennardJones Potential = {1, 1, 6.25};
static int N, *Counts, *Neighbours;
static Vector *Position, *Velocity, *Force;

static void setup() {
  int side = pick(64, 11);
  N = side * side * side;
  Position = (Vector *)random_f64(3 * N, INPUT), Velocity = (Vector *)random_f64(3 * N, RESULT_F64);
  Force = (Vector *)zero_f64(3 * N, RESULT_F64);
  Counts = (int *)resident(N * sizeof(int), INPUT);
  Neighbours = (int *)resident(N * max_neighbours * sizeof(int), INPUT);
  std::vector<std::array<int, 3>> shell;
  for (int c = 0; c < 125; c++) {
    int x = c % 5 - 2, y = c / 5 % 5 - 2, z = c / 25 - 2, r2 = x * x + y * y + z * z;
    if (r2 > 0 && r2 <= 6) shell.push_back({x, y, z});
  }
  auto inside = [side](int x) { return x >= 0 && x < side; };
  for (int i = 0; i < N; i++) {
    int x = i % side, y = i / side % side, z = i / side / side;
    auto [dx, dy, dz] = Position[i];
    Position[i] = {1.1 * x + 0.1 * dx, 1.1 * y + 0.1 * dy, 1.1 * z + 0.1 * dz};
    for (auto [a, b, c] : shell)
      if (inside(x + a) && inside(y + b) && inside(z + c))
        Neighbours[i * max_neighbours + Counts[i]++] = i + (c * side + b) * side + a;
  }
}

#ifndef __CUDACC__
template <class Pair>
static double forces(int n, Pair pair, const int *counts, const int *neighbours,
                     const Vector *position, Vector *force) {
  double energy = 0;
  ACC(parallel loop gang vector reduction(+: energy) firstprivate(pair)
      present(counts[0:n], neighbours[0:n * max_neighbours], position[0:n], force[0:n]))
  OMP(target teams distribute parallel for reduction(+: energy) firstprivate(pair))
  for (int i = 0; i < n; i++) {
    const int *list = &neighbours[i * max_neighbours];
    Vector own = position[i], sum{};
    for (int k = 0; k < counts[i]; k++) pair.add(own - position[list[k]], sum, energy);
    force[i] = sum;
  }
  return energy;
}

static void kick(int n, double dt, const Vector *force, Vector *velocity) {
  ACC(parallel loop present(force[0:n], velocity[0:n]))
  OMP(target teams distribute parallel for)
  for (int i = 0; i < n; i++) velocity[i] += force[i] * dt;
}

static void step() {
  scalar_result = forces(N, Potential, Counts, Neighbours, Position, Force);
  kick(N, time_step, Force, Velocity);
}
#else
__global__ void forces(int n, LennardJones pair, const int *__restrict__ counts,
                       const int *__restrict__ neighbours, const Vector *__restrict__ position,
                       Vector *__restrict__ force, double *total) {
  int i = blockIdx.x * 64 + threadIdx.y;
  Vector sum{};
  double energy = 0;
  if (i < n) {
    Vector own = position[i];
    for (int k = threadIdx.x; k < counts[i]; k += 4)
      pair.add(own - position[neighbours[i * max_neighbours + k]], sum, energy);
  }
  for (int d = 2; d; d /= 2)
    sum += {__shfl_xor_sync(~0u, sum.x, d), __shfl_xor_sync(~0u, sum.y, d),
            __shfl_xor_sync(~0u, sum.z, d)};
  if (i < n && threadIdx.x == 0) force[i] = sum;
  add_to_total(total, energy);
}

__global__ void kick(int n, double dt, const Vector *__restrict__ force,
                     Vector *__restrict__ velocity) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) velocity[i] += force[i] * dt;
}

static void step() {
  double *total = cleared_scalar();
  forces<<<blocks(N, 64), dim3(4, 64)>>>(N, Potential, dev(Counts), dev(Neighbours), dev(Position),
                                         dev(Force), total);
  scalar_result = fetch_scalar(total);
  kick<<<blocks(N, 256), 256>>>(N, time_step, dev(Force), dev(Velocity)), wait_for_device();
}
#endif
