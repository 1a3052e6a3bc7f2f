// SPDX-License-Identifier: GPL-3.0-or-later
// Conjugate gradients on a small sparse system, written with lambdas over a portability layer.
// The CUDA build has its own layer, and a product with eight lanes a row.
#include "yardstick.h"

// An array in device memory.
template <class T> struct View {
  T *data;
  DEVICE T &operator[](int i) const { return data[i]; }
};

struct Matrix {
  int rows;
  View<int> start, column;
  View<double> value;
};

static int N, *Start, *Column;
static double *Value, *B, *X, *R, *P, *Q;

static void setup() {
  int side = pick(48, 11);
  N = side * side * side;
  Start = (int *)resident((N + 1) * sizeof(int), INPUT);
  Column = (int *)resident(27 * N * sizeof(int), INPUT), Value = zero_f64(27 * N, INPUT);
  auto inside = [side](int x) { return x >= 0 && x < side; };
  for (int i = 0, k = 0; i < N; Start[++i] = k)
    for (int c = 0; c < 27; c++) {
      int x = i % side + c % 3 - 1, y = i / side % side + c / 3 % 3 - 1;
      int z = i / side / side + c / 9 - 1;
      if (!inside(x) || !inside(y) || !inside(z)) continue;
      Column[k] = (z * side + y) * side + x;
      Value[k++] = c == 13 ? 26.5 : -1;
    }
  B = random_f64(N, INPUT), X = zero_f64(N, RESULT_F64);
  R = zero_f64(N, INPUT), P = zero_f64(N, INPUT), Q = zero_f64(N, INPUT);
}

#ifndef __CUDACC__
// GCC 12's C++ front end drops a host_data construct that is in a template.
static void *device_address(void *host) {
  void *device;
  ACC(host_data use_device(host))
  OMP(target data use_device_ptr(host))
  device = host;
  return device;
}
template <class T> static T *dev(T *host) { return static_cast<T *>(device_address(host)); }

template <class Body> static void for_all(int n, Body body) {
  ACC(parallel loop firstprivate(body))
  OMP(target teams distribute parallel for firstprivate(body))
  for (int i = 0; i < n; i++) body(i);
}

template <class Term> static double sum_all(int n, Term term) {
  double sum = 0;
  ACC(parallel loop firstprivate(term) reduction(+: sum))
  OMP(target teams distribute parallel for firstprivate(term) reduction(+: sum))
  for (int i = 0; i < n; i++) sum += term(i);
  return sum;
}

static void multiply(Matrix a, View<double> x, View<double> y) {
  for_all(a.rows, [=](int i) {
    double sum = 0;
    for (int k = a.start[i]; k < a.start[i + 1]; k++) sum += a.value[k] * x[a.column[k]];
    y[i] = sum;
  });
}
#else
template <class Body> __global__ void for_kernel(int n, Body body) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) body(i);
}
template <class Body> static void for_all(int n, Body body) {
  for_kernel<<<blocks(n, 256), 256>>>(n, body), wait_for_device();
}

template <class Term> __global__ void sum_kernel(int n, Term term, double *total) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  add_to_total(total, i < n ? term(i) : 0);
}
template <class Term> static double sum_all(int n, Term term) {
  double *total = cleared_scalar();
  sum_kernel<<<blocks(n, 512), 512>>>(n, term, total);
  return fetch_scalar(total);
}

__global__ void multiply_kernel(Matrix a, const double *__restrict__ x, double *__restrict__ y) {
  int i = blockIdx.x * 32 + threadIdx.y;
  double sum = 0;
  if (i < a.rows)
    for (int k = a.start[i] + threadIdx.x; k < a.start[i + 1]; k += 8)
      sum += a.value[k] * x[a.column[k]];
  for (int d = 4; d; d /= 2) sum += __shfl_xor_sync(~0u, sum, d);
  if (i < a.rows && threadIdx.x == 0) y[i] = sum;
}
static void multiply(Matrix a, View<double> x, View<double> y) {
  multiply_kernel<<<blocks(a.rows, 32), dim3(8, 32)>>>(a, x.data, y.data), wait_for_device();
}
#endif

static void step() {
  Matrix a = {N, {dev(Start)}, {dev(Column)}, {dev(Value)}};
  View<double> b{dev(B)}, x{dev(X)}, r{dev(R)}, p{dev(P)}, q{dev(Q)};
  double norm = sum_all(N, [=] DEVICE(int i) {
    x[i] = 0, p[i] = r[i] = b[i];
    return b[i] * b[i];
  });
  for (int iteration = 0; iteration < 10; iteration++) {
    multiply(a, p, q);
    double alpha = norm / sum_all(N, [=] DEVICE(int i) { return p[i] * q[i]; });
    double next = sum_all(N, [=] DEVICE(int i) {
      x[i] += alpha * p[i], r[i] -= alpha * q[i];
      return r[i] * r[i];
    });
    double beta = next / norm;
    for_all(N, [=] DEVICE(int i) { p[i] = r[i] + beta * p[i]; });
    norm = next;
  }
  scalar_result = norm;
}
