// SPDX-License-Identifier: GPL-3.0-or-later
// Programs that rely on OpenMP's promises about vector order and about the number of threads.
#include "check.h"

enum { rows = 4, n = 700 };
static int a[rows][2 * n], b[rows][n];

static void simd_order(int distance) {
#pragma omp target teams distribute map(from : a, b)
  for (int r = 0; r < rows; r++) {
    for (int i = 0; i < 2 * n; i++) a[r][i] = -i;
#pragma omp simd
    for (int i = 1; i < n; i++) {
      a[r][i] = i;
      b[r][i] = a[r][i - 1];
    }
#pragma omp simd
    for (int i = 0; i < n; i++) a[r][i] = a[r][i + distance];
  }
  for (int i = 1; i < n; i++) {
    CHECK(b[3][i] == i - 1);
    CHECK(a[3][i] == (i + distance < n ? i + distance : -i - distance));
  }
}

// Each loop reads what an earlier iteration wrote, if `from` is `to` and a row has one element.
static void simd_overlap(int* to, const int* from, int pitch) {
  static int previous[n];
  for (int i = 1; i < n; i++) previous[i] = i - 1;
#pragma omp target data map(from : a) map(to : previous)
  for (int way = 0; way < 3; way++) {
#pragma omp target teams distribute parallel for
    for (int i = 0; i < rows * 2 * n; i++) to[i] = 0;
    if (way == 0) {
#pragma omp target teams distribute map(from : b)
      for (int r = 0; r < 2; r++)
#pragma omp simd
        for (int i = 1; i < n; i++) {
          to[r * n + i] = i;
          b[r][i] = from[r * n + i - 1];
        }
    } else if (way == 1) {
#pragma omp target simd map(from : b)
      for (int i = 1; i < n; i++) {
        to[2 * pitch + i] = i;
        b[1][i] = to[pitch + i];
      }
    } else {
#pragma omp target simd map(from : b)
      for (int i = 1; i < n; i++) {
        to[i] = i;
        b[1][i] = from[previous[i]];
      }
    }
    for (int i = 2; i < n; i++) CHECK(b[1][i] == (from == to ? i - 1 : 0));
  }
}

static int next(int* state) { return ++*state; }

static void state_of_threads(int one) {
  int state = 0;
#pragma omp target parallel for num_threads(4) firstprivate(state) schedule(static) map(from : b)
  for (int i = 0; i < n; i++) b[0][i] = next(&state);
  CHECK(b[0][n - 1] == n / 4);

#pragma omp target parallel num_threads(8) map(from : b)
  {
    int kept[4];
#pragma omp for schedule(static)
    for (int i = 0; i < 8; i++)
      for (int k = 0; k < 4; k++) kept[k] = i + k;
#pragma omp for schedule(static)
    for (int i = 0; i < 8; i++) b[0][i] = kept[one];
  }
  CHECK(b[0][5] == 6);

#pragma omp target parallel for num_threads(one) map(b)
  for (int i = 6; i < n; i++) b[0][i] = b[0][i - 1] + 1;
  CHECK(b[0][n - 1] == n);
}

int main(int argc, char** argv) {
  simd_order(argc + 2);
  simd_order(n * argc);
  simd_overlap(a[0], a[0], 1);
  simd_overlap(a[0], a[2], n);
  state_of_threads(argc);
}
