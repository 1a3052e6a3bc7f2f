// SPDX-License-Identifier: GPL-3.0-or-later
// Nests that go through shared memory, at sizes that leave ragged boxes on every side.
// { dg-environments "GANGWAY_SPECIALISE=0" "GANGWAY_SPECIALISE=always" }
// { dg-final { scan-ptx {mma\.sync\.aligned\.m8n8k4} } }
// { dg-final { scan-ptx {mma\.sync\.aligned\.m16n8k4} } }
// { dg-final { scan-ptx {ld\.shared\.v4\.f32} } }
#include "check.h"

enum { M = 457, N = 443, K = 21 };

// Small whole numbers, so that every order of summation gives the same result.
#define FILL(a, n, seed) \
  for (int e = 0; e < (n); e++) (a)[e] = (e * (seed) + e / 7) % 11 - 5

static double a[M * K], b[K * N], c[M * N], square[M * M], turned[N * M];
static float fa[M * K], fb[K * N], fc[M * N];

static double dot(int i, int j) {
  double sum = 0;
  for (int k = 0; k < K; k++) sum += a[i * K + k] * b[k * N + j];
  return sum;
}

__attribute__((noipa)) static void product_in_memory(int m, int n, int l, const double* x,
                                                     const double* y, double* z) {
#pragma acc parallel loop gang copyin(x [0:m * l], y [0:l * n]) copy(z [0:m * n])
  for (int i = 0; i < m; i++) {
#pragma acc loop vector
    for (int j = 0; j < n; j++) {
      z[i * n + j] *= 2;
      for (int k = 0; k < l; k++) z[i * n + j] += 3 * x[i * l + k] * y[k * n + j];
    }
  }
}

__attribute__((noipa)) static float single_product(int m, int n, int l, const float* x,
                                                   const float* y, float* z) {
  float largest = 0;
#pragma acc parallel loop collapse(2) reduction(max                                         \
                                                : largest) copyin(x [0:m * l], y [0:l * n]) \
    copyout(z [0:m * n])
  for (int j = n - 1; j >= 0; j--)
    for (int i = 0; i < m; i++) {
      float sum = 1000;
#pragma acc loop reduction(+ : sum)
      for (int k = 0; k < l; k++) sum += x[i * l + k] * y[k * n + j];
      z[i * n + j] = sum;
      largest = __builtin_fmaxf(largest, sum);
    }
  return largest;
}

__attribute__((noipa)) static void lower_triangle(int m, int l, const double* restrict x,
                                                  double* restrict z) {
#pragma acc parallel loop collapse(2) copyin(x [0:m * l]) copy(z [0:m * m])
  for (int i = 0; i < m; i++)
    for (int j = 0; j < m; j++)
      if (j <= i)
        for (int k = 0; k < l; k++) z[i * m + j] += x[i * l + k] * x[j * l + k];
}

__attribute__((noipa)) static void transpose(int m, int n, const double* x, double* z) {
#pragma acc parallel loop collapse(2) copyin(x [0:m * n]) copyout(z [0:m * n])
  for (int j = 0; j < n; j++)
    for (int i = 0; i < m; i++) z[j * m + i] = x[i * n + j] + i;
}

int main(void) {
  FILL(a, M * K, 3);
  FILL(fa, M * K, 3);
  FILL(b, K * N, 5);
  FILL(fb, K * N, 5);
  for (int e = 0; e < M * N; e++) c[e] = e;

  product_in_memory(M, N, K, a, b, c);
  const float largest = single_product(M, N, K, fa, fb, fc);
  transpose(M, N, c, turned);
  float expected_largest = 0;
  for (int i = 0; i < M; i++)
    for (int j = 0; j < N; j++) {
      const double expected = dot(i, j);
      CHECK(c[i * N + j] == 2 * (i * N + j) + 3 * expected);
      CHECK(fc[i * N + j] == 1000 + expected);
      CHECK(turned[j * M + i] == c[i * N + j] + i);
      if (fc[i * N + j] > expected_largest) expected_largest = fc[i * N + j];
    }
  CHECK(largest == expected_largest);

  lower_triangle(M, K, a, square);
  for (int i = 0; i < M; i++)
    for (int j = 0; j < M; j++) {
      double expected = 0;
      for (int k = 0; k < K && j <= i; k++) expected += a[i * K + k] * a[j * K + k];
      CHECK(square[i * M + j] == expected);
    }
}
