// SPDX-License-Identifier: GPL-3.0-or-later
// A batch of small symmetric systems of run-time order: Cholesky factors and both substitutions.
#include <cmath>

#include "yardstick.h"

static int Batch, Order;
static double *A, *B, *Factor, *X;

// Matrices are stored by columns, and only their lower triangles are used.
static void setup() {
  Batch = pick(24000, 101), Order = pick(30, 13);
  size_t entries = (size_t)Batch * Order * Order;
  A = randomize(zero_f64(entries, INPUT), entries, -1, 2), Factor = zero_f64(entries, RESULT_F64);
  B = randomize(zero_f64(Batch * Order, INPUT), Batch * Order, -100, 200);
  X = zero_f64(Batch * Order, RESULT_F64);
  for (int c = 0; c < Batch * Order; c++) A[(size_t)c * Order + c % Order] += Order + 1;
}

#ifndef __CUDACC__
template <class Real>
struct Square {
  Real* data;
  int order;
  Real& operator()(int i, int j) const { return data[j * order + i]; }
};

template <class Real>
static void solve_all(int batch, int n, const Real* matrices, const Real* sides, Real* factors,
                      Real* solutions) {
  ACC(parallel loop gang present(matrices [0:batch * n * n], sides [0:batch * n],
                                 factors [0:batch * n * n], solutions [0:batch * n]))
  OMP(target teams distribute)
  for (int m = 0; m < batch; m++) {
    Square<const Real> a{matrices + (size_t)m * n * n, n};
    Square<Real> l{factors + (size_t)m * n * n, n};
    Real* x = solutions + (size_t)m * n;
    for (int j = 0; j < n; j++) {
      ACC(loop vector)
      OMP(parallel for)
      for (int i = j; i < n; i++) {
        Real sum = a(i, j);
        for (int k = 0; k < j; k++) sum -= l(i, k) * l(j, k);
        l(i, j) = sum;
      }
      Real scale = 1 / std::sqrt(l(j, j));
      ACC(loop vector)
      OMP(parallel for)
      for (int i = j; i < n; i++) l(i, j) *= scale;
    }

    ACC(loop vector)
    OMP(parallel for)
    for (int i = 0; i < n; i++) x[i] = sides[(size_t)m * n + i];
    for (int j = 0; j < n; j++) {
      Real pivot = x[j] /= l(j, j);
      ACC(loop vector)
      OMP(parallel for)
      for (int i = j + 1; i < n; i++) x[i] -= l(i, j) * pivot;
    }
    for (int j = n - 1; j >= 0; j--) {
      Real sum = 0;
      ACC(loop vector reduction(+ : sum))
      OMP(parallel for reduction(+: sum))
      for (int i = j + 1; i < n; i++) sum += l(i, j) * x[i];
      x[j] = (x[j] - sum) / l(j, j);
    }
  }
}
static void step() { solve_all(Batch, Order, A, B, Factor, X); }
#else
// A warp for each system and a lane for each row, so the order is at most 32.
constexpr int warps = 4;
__global__ void solve_all(int batch, int n, const double* __restrict__ matrices,
                          const double* __restrict__ sides, double* __restrict__ factors,
                          double* __restrict__ solutions) {
  extern __shared__ double space[];
  int m = blockIdx.x * warps + threadIdx.y, i = threadIdx.x;
  if (m >= batch) return;
  double* l = space + threadIdx.y * n * n;
  size_t base = (size_t)m * n * n;
  if (i < n)
    for (int j = 0; j <= i; j++) l[j * n + i] = matrices[base + j * n + i];
  for (int j = 0; j < n; j++) {
    bool active = i >= j && i < n;
    double sum = 0;
    if (active) {
      sum = l[j * n + i];
      for (int k = 0; k < j; k++) sum -= l[k * n + i] * l[k * n + j];
    }
    double scale = 1 / sqrt(__shfl_sync(~0u, sum, j));
    if (active) factors[base + j * n + i] = l[j * n + i] = sum * scale;
    __syncwarp();
  }

  double x = i < n ? sides[(size_t)m * n + i] : 0, inverse = i < n ? 1 / l[i * n + i] : 0;
  for (int j = 0; j < n; j++) {
    if (i == j) x *= inverse;
    double pivot = __shfl_sync(~0u, x, j);
    if (i > j && i < n) x -= l[j * n + i] * pivot;
  }
  for (int j = n - 1; j >= 0; j--) {
    if (i == j) x *= inverse;
    double pivot = __shfl_sync(~0u, x, j);
    if (i < j) x -= l[i * n + j] * pivot;
  }
  if (i < n) solutions[(size_t)m * n + i] = x;
}

static void step() {
  solve_all<<<blocks(Batch, warps), dim3(32, warps), warps * Order * Order * sizeof(double)>>>(
      Batch, Order, dev(A), dev(B), dev(Factor), dev(X));
  wait_for_device();
}
#endif
