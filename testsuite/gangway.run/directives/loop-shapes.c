// SPDX-License-Identifier: GPL-3.0-or-later
// Every canonical form of a loop visits the values that it visits on the host.
// { dg-option-sets "-O0 -fopenacc" "-O2 -fopenmp" }
#include <limits.h>
#include <string.h>

#include "check.h"
#include "inputs/models.h"

enum { slots = 256 };
static int seen[slots], expected[slots];

static void compare(void) {
  CHECK(memcmp(seen, expected, sizeof seen) == 0);
  memset(seen, 0, sizeof seen);
  memset(expected, 0, sizeof expected);
}

#define VISIT(clauses, loops, slot)                                          \
  do {                                                                       \
    loops expected[(unsigned long)(slot) % slots]++;                         \
    ACC(parallel loop copy(seen) clauses)                                    \
    OMP(target teams distribute parallel for map(seen) clauses)              \
    loops { ACC(atomic) OMP(atomic) seen[(unsigned long)(slot) % slots]++; } \
    compare();                                                               \
  } while (0)

static void integers(int low, int high, int step) {
  VISIT(, for (int i = low; i < high; i += step), i);
  VISIT(, for (int i = high; i >= low; i -= step), i);
  VISIT(, for (long i = low * 100000000000L; i <= high * 100000000000L; i += step * 33333333333L),
        i);
}

static void extremes(int ten) {
  VISIT(, for (int i = INT_MIN + ten; i < INT_MAX - (1 << 28); i += 1 << 27), i >> 27);
  VISIT(, for (unsigned i = UINT_MAX; i > UINT_MAX / 2 - ten; i -= 1U << 26), i >> 26);
  VISIT(, for (unsigned char i = 250; i > ten; i -= 3), i);
  VISIT(, for (short i = -ten; i <= 300; i++), i);
  VISIT(, for (__int128 i = (__int128)1 << 100; i < ((__int128)1 << 100) + ten; i++), i);
#ifdef _OPENMP
  VISIT(, for (unsigned i = -ten; i != 20; i++), i);
  VISIT(, for (int i = ten; i != -20; i--), i);
#endif
}

static void nests(int n, int m) {
  VISIT(collapse(2), for (int i = 0; i < n; i++) for (int j = m; j > 0; j -= 2), i * 16 + j);
  VISIT(collapse(3),
        for (long i = n; i > 0; i--) for (int j = 0; j < 3; j++) for (char k = 1; k <= m; k++),
        i * 64 + j * 17 + k);
#ifdef _OPENACC
#define TILE tile(4, 3)
  VISIT(TILE, for (int i = n; i > 0; i -= 2) for (int j = 0; j < m; j++), i * 16 + j);
  VISIT(tile(*), for (int i = 0; i < n * m; i++), i);
#else
  VISIT(collapse(2), for (int i = 0; i < n; i++) for (int j = i; j < 2 * i + m; j++), i * 16 + j);
#endif
}

static void pointers(int n) {
  int a[100] = {0};
  ACC(parallel copy(a))
  OMP(target teams map(a)) {
    ACC(loop)
    OMP(distribute parallel for)
    for (int* p = a + n; p > a; p -= 3) *p = (int)(p - a);
  }
  for (int i = 0; i < 100; i++) CHECK(a[i] == (i <= n && (n - i) % 3 == 0 ? i : 0));
}

int main(void) {
  integers(-7, 100, 1);
  integers(3, 200, 7);
  integers(5, 5, 2);
  integers(9, -9, 1);
  extremes(10);
  nests(7, 11);
  nests(0, 5);
  nests(5, 0);
  pointers(95);
}
