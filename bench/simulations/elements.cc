// SPDX-License-Identifier: GPL-3.0-or-later
// Finite elements: stiffness matrices of distorted hexahedra, added to a sparse matrix by atomics.
#include "yardstick.h"

template <int Rows, int Columns>
struct Matrix {
  double a[Rows][Columns] = {};
  DEVICE double& operator()(int i, int j) { return a[i][j]; }
  DEVICE double operator()(int i, int j) const { return a[i][j]; }
};

template <int M, int K, int N>
DEVICE Matrix<M, N> operator*(const Matrix<M, K>& a, const Matrix<K, N>& b) {
  Matrix<M, N> c;
  for (int i = 0; i < M; i++)
    for (int j = 0; j < N; j++)
      for (int k = 0; k < K; k++) c(i, j) += a(i, k) * b(k, j);
  return c;
}

// Returns the determinant.
static DEVICE double adjugate(const Matrix<3, 3>& m, Matrix<3, 3>& out) {
  for (int i = 0; i < 3; i++)
    for (int j = 0; j < 3; j++)
      out(j, i) = m((i + 1) % 3, (j + 1) % 3) * m((i + 2) % 3, (j + 2) % 3) -
                  m((i + 1) % 3, (j + 2) % 3) * m((i + 2) % 3, (j + 1) % 3);
  return m(0, 0) * out(0, 0) + m(0, 1) * out(1, 0) + m(0, 2) * out(2, 0);
}

static DEVICE double side_of(int corner, int axis) { return corner >> axis & 1 ? 1 : -1; }

static DEVICE Matrix<3, 8> shape_gradients(int point) {
  constexpr double gauss = 0.5773502691896258;
  Matrix<3, 8> g;
  for (int n = 0; n < 8; n++) {
    double f[3];
    for (int d = 0; d < 3; d++) f[d] = 1 + gauss * side_of(point, d) * side_of(n, d);
    for (int d = 0; d < 3; d++) g(d, n) = 0.125 * side_of(n, d) * f[(d + 1) % 3] * f[(d + 2) % 3];
  }
  return g;
}

// The upper triangle of an element's matrix.
static DEVICE Matrix<8, 8> stiffness(const int* nodes, const double* coordinates,
                                     double conductivity) {
  Matrix<8, 3> corners;
  for (int n = 0; n < 8; n++)
    for (int d = 0; d < 3; d++) corners(n, d) = coordinates[3 * nodes[n] + d];
  Matrix<8, 8> k;
  for (int point = 0; point < 8; point++) {
    Matrix<3, 8> local = shape_gradients(point);
    Matrix<3, 3> cofactors;
    double weight = conductivity / adjugate(local * corners, cofactors);
    Matrix<3, 8> g = cofactors * local;
    UNROLL
    for (int i = 0; i < 8; i++) {
      UNROLL
      for (int j = i; j < 8; j++)
        k(i, j) += weight * (g(0, i) * g(0, j) + g(1, i) * g(1, j) + g(2, i) * g(2, j));
    }
  }
  return k;
}

static DEVICE int find_entry(const int* start, const int* column, int row, int wanted) {
  int low = start[row], high = start[row + 1] - 1;
  while (low < high) {
    int middle = (low + high) / 2;
    if (column[middle] < wanted)
      low = middle + 1;
    else
      high = middle;
  }
  return low;
}

static int Elements, Entries, *Connectivity, *Start, *Column;
static double *Coordinates, *Conductivity, *Value;

static void setup() {
  int cells = pick(72, 11), side = cells + 1, nodes = side * side * side;
  Elements = cells * cells * cells;
  Coordinates = randomize(zero_f64(3 * nodes, INPUT), 3 * nodes, 0, 0.3);
  Conductivity = randomize(zero_f64(Elements, INPUT), Elements, 1, 3);
  Connectivity = (int*)resident(8 * Elements * sizeof(int), INPUT);
  Start = (int*)resident((nodes + 1) * sizeof(int), INPUT);
  Column = (int*)resident(27 * nodes * sizeof(int), INPUT);
  for (int n = 0, e = 0; n < nodes; n++) {
    int at[3] = {n % side, n / side % side, n / side / side};
    for (int d = 0; d < 3; d++) Coordinates[3 * n + d] += at[d];
    for (int z = at[2] - (at[2] > 0); z <= at[2] + (at[2] < cells); z++)
      for (int y = at[1] - (at[1] > 0); y <= at[1] + (at[1] < cells); y++)
        for (int x = at[0] - (at[0] > 0); x <= at[0] + (at[0] < cells); x++)
          Column[Entries++] = (z * side + y) * side + x;
    Start[n + 1] = Entries;
    if (at[0] == cells || at[1] == cells || at[2] == cells) continue;
    for (int c = 0; c < 8; c++) Connectivity[e++] = n + (c / 4 * side + c / 2 % 2) * side + c % 2;
  }
  Value = zero_f64(Entries, RESULT_F64);
}

#ifndef __CUDACC__
static void assemble(int elements, int entries, const int* connectivity, const double* coordinates,
                     const double* conductivity, const int* start, const int* column,
                     double* value) {
  ACC(parallel loop default(present))
  OMP(target teams distribute parallel for)
  for (int i = 0; i < entries; i++) value[i] = 0;

  ACC(parallel loop default(present))
  OMP(target teams distribute parallel for)
  for (int e = 0; e < elements; e++) {
    const int* nodes = &connectivity[8 * e];
    const Matrix<8, 8> k = stiffness(nodes, coordinates, conductivity[e]);
    for (int i = 0; i < 8; i++)
      for (int j = 0; j < 8; j++) {
        int at = find_entry(start, column, nodes[i], nodes[j]);
        double term = i <= j ? k(i, j) : k(j, i);
        ACC(atomic update)
        OMP(atomic update)
        value[at] += term;
      }
  }
}
static void step() {
  assemble(Elements, Entries, Connectivity, Coordinates, Conductivity, Start, Column, Value);
}
#else
__global__ void assemble(int elements, const int* __restrict__ connectivity,
                         const double* __restrict__ coordinates,
                         const double* __restrict__ conductivity, const int* __restrict__ start,
                         const int* __restrict__ column, double* value) {
  int e = blockIdx.x * blockDim.x + threadIdx.x, nodes[8];
  if (e >= elements) return;
  for (int n = 0; n < 8; n++) nodes[n] = connectivity[8 * e + n];
  const Matrix<8, 8> k = stiffness(nodes, coordinates, conductivity[e]);
  UNROLL
  for (int i = 0; i < 8; i++) {
    UNROLL
    for (int j = 0; j < 8; j++)
      atomicAdd(&value[find_entry(start, column, nodes[i], nodes[j])], i <= j ? k(i, j) : k(j, i));
  }
}

static void step() {
  check(cudaMemsetAsync(dev(Value), 0, Entries * sizeof(double))), wait_for_device();
  assemble<<<blocks(Elements, 128), 128>>>(Elements, dev(Connectivity), dev(Coordinates),
                                           dev(Conductivity), dev(Start), dev(Column), dev(Value));
  wait_for_device();
}
#endif
