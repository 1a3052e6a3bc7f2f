// SPDX-License-Identifier: GPL-3.0-or-later
// Loops of more than 2^31 and 2^32 iterations, and an array of more than 4 GiB.
// { dg-require-effective-target gpu }
// { dg-option-sets "-O2 -fopenacc" "-O2 -fopenmp" }
#include <limits.h>
#include <stdint.h>

#include "../directives/inputs/models.h"
#include "check.h"

// The sum of the integers below n, modulo 2^64.
static uint64_t triangle(uint64_t n) { return n % 2 ? (n - 1) / 2 * n : n / 2 * (n - 1); }

__attribute__((noipa)) static void long_loops(long n, unsigned m, int low, int high) {
  uint64_t sum = 0;
  ACC(parallel loop reduction(+ : sum))
  OMP(target teams distribute parallel for reduction(+ : sum))
  for (long i = 0; i < n; i++) sum += i;
  CHECK(sum == triangle(n));

  sum = 0;
  ACC(parallel loop reduction(+ : sum))
  OMP(target teams distribute parallel for reduction(+ : sum))
  for (unsigned i = m; i > 0; i--) sum += i - 1;
  CHECK(sum == triangle(m));

  sum = 0;
  ACC(parallel loop reduction(+ : sum))
  OMP(target teams distribute parallel for reduction(+ : sum))
  for (int i = low; i < high; i++) sum += (long)i - low;
  CHECK(sum == triangle((long)high - low));
}

__attribute__((noipa)) static void long_nests(int rows, int columns) {
  const uint64_t expected = triangle((long)rows * columns);
  uint64_t sum = 0;
  ACC(parallel loop collapse(2) reduction(+ : sum))
  OMP(target teams distribute parallel for collapse(2) reduction(+ : sum))
  for (int i = 0; i < rows; i++)
    for (int j = 0; j < columns; j++) sum += (long)i * columns + j;
  CHECK(sum == expected);

  sum = 0;
  ACC(parallel loop gang(static : 3) vector collapse(2) num_gangs(999) reduction(+ : sum))
  OMP(target teams distribute parallel for collapse(2) num_teams(999) dist_schedule(static, 3000)
      reduction(+ : sum))
  for (int i = 0; i < rows; i++)
    for (int j = 0; j < columns; j++) sum += (long)i * columns + j;
  CHECK(sum == expected);
}

__attribute__((noipa)) static void long_rows(int rows, unsigned columns) {
  uint64_t sum = 0;
  ACC(parallel loop gang reduction(+ : sum))
  OMP(target teams distribute reduction(+ : sum))
  for (int i = 0; i < rows; i++) {
    uint64_t row = 0;
    ACC(loop vector reduction(+ : row))
    OMP(parallel for reduction(+ : row))
    for (unsigned j = 0; j < columns - i; j++) row += j;
    sum += row == triangle(columns - i);
  }
  CHECK(sum == (uint64_t)rows);
}

// The host never touches its copy.  Subscripts fit in an int, and offsets in bytes do not.
__attribute__((noipa)) static void large_array(int rows, int columns) {
  const int n = rows * columns;
  int* a = malloc(n * sizeof *a);
  CHECK(a);
  uint64_t sum = 0;
  ACC(data create(a[:n]))
  OMP(target data map(alloc : a[:n])) {
    ACC(parallel loop collapse(2))
    OMP(target teams distribute parallel for collapse(2))
    for (int i = 0; i < rows; i++)
      for (int j = 0; j < columns; j++) a[i * columns + j] = i * columns + j;

    ACC(parallel loop reduction(+ : sum))
    OMP(target teams distribute parallel for reduction(+ : sum))
    for (int i = 1; i < n; i++) sum += a[i - 1] + 1 == a[i] && a[n - i] == n - i;
    ACC(update self(a [n - 1:1]))
    OMP(target update from(a [n - 1:1]))
  }
  CHECK(sum == n - 1U && a[n - 1] == n - 1);
  free(a);
}

int main(void) {
  long_loops((1L << 32) + 1001, UINT_MAX, INT_MIN, INT_MAX);
  long_nests(70001, 65537);
  long_rows(2, UINT_MAX);
  large_array(33001, 33003);
}
