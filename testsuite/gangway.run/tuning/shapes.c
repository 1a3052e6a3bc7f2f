// SPDX-License-Identifier: GPL-3.0-or-later
// The grid follows the trip counts, and a nest's lanes follow its strides.
// { dg-environments "GANGWAY_SPECIALISE=0" "GANGWAY_SPECIALISE=always" }
// { dg-final { scan-trace {launch \S+shapes.c:16 \S+ gangs=4 workers=1 vector_length=256} } }
// { dg-final { scan-trace {launch \S+shapes.c:22 \S+ gangs=\d+ workers=16 vector_length=8} } }
// { dg-final { scan-trace {launch \S+shapes.c:22 \S+ gangs=3 workers=1 vector_length=256} } }
// { dg-final { scan-trace {launch \S+shapes.c:32 \S+ gangs=157 workers=1 vector_length=128} } }
#include "check.h"

enum { SIZE = 200000 };
static int a[SIZE], sums[SIZE];

#define OPAQUE __attribute__((noipa)) static

OPAQUE void count(int n, int* to) {
#pragma acc parallel loop copyout(to [0:n])
  for (int i = 0; i < n; i++) to[i] = i;
}

// Short rows share a warp, and long ones get a block.
OPAQUE void sum_rows(int rows, int length, const int* from, int* to) {
#pragma acc parallel loop copyin(from [0:rows * length]) copyout(to [0:rows])
  for (int i = 0; i < rows; i++) {
    int sum = 0;
#pragma acc loop reduction(+ : sum)
    for (int j = 0; j < length; j++) sum += from[i * length + j];
    to[i] = sum;
  }
}

OPAQUE void sum_columns(int rows, int length, const int* from, int* to) {
#pragma acc parallel loop gang copyin(from [0:rows * length]) copyout(to [0:length])
  for (int j = 0; j < length; j++) {
    int sum = 0;
#pragma acc loop vector reduction(+ : sum)
    for (int i = 0; i < rows; i++) sum += from[i * length + j];
    to[j] = sum;
  }
}

// Large enough for threads to run several rows at once, with some rows left over.
OPAQUE void stencil(int n, int m, const int* from, int* to) {
#pragma acc parallel loop collapse(2) copyin(from [0:n * m]) copy(to [0:n * m])
  for (int i = 1; i < n - 1; i++)
    for (int j = 0; j < m; j++)
      to[i * m + j] = from[(i - 1) * m + j] - 2 * from[(i + 1) * m + j] + from[i * m + j];
}

// Each thread computes a run of neighbouring outputs.
OPAQUE void filter(int n, int taps, const int* from, int* to) {
#pragma acc parallel loop copyin(from [0:n + taps]) copyout(to [0:n])
  for (int i = 0; i < n; i++) {
    int sum = 0;
    for (int k = 0; k < taps; k++) sum += from[i + k];
    to[i] = sum;
  }
}

static void check_sums(int count, int apart, int terms, int stride) {
  for (int i = 0; i < count; i++) {
    int expected = 0;
    for (int j = 0; j < terms; j++) expected += a[i * apart + j * stride];
    CHECK(sums[i] == expected);
  }
}

int main(void) {
  count(1000, sums);
  CHECK(sums[999] == 999);
  for (int i = 0; i < SIZE; i++) a[i] = i * 37 % 101;
  sum_rows(5003, 37, a, sums);
  check_sums(5003, 37, 37, 1);
  sum_rows(3, 5001, a, sums);
  check_sums(3, 5001, 5001, 1);
  sum_columns(7, 20011, a, sums);
  check_sums(20011, 1, 7, 20011);
  filter(50003, 11, a, sums);
  check_sums(50003, 1, 11, 1);
  stencil(441, 449, a, sums);
  for (int p = 449; p < 440 * 449; p++) CHECK(sums[p] == a[p - 449] - 2 * a[p + 449] + a[p]);
}
