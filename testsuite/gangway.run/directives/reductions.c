// SPDX-License-Identifier: GPL-3.0-or-later
// Every operator on every type, and a reduction at every level and across levels.
// { dg-option-sets "-O2 -fopenacc" "-O0 -fopenmp" }
// { dg-options "-w" }
#include <complex.h>

#include "check.h"
#include "inputs/models.h"

enum { n = 300 };

#define ANY_TYPE(X)                     \
  X(sum, +, 3, i % 5)                   \
  X(product, *, 1, i % 97 == 1 ? 2 : 1) \
  X(all, &&, 5, i + 1) X(not_all, &&, 5, i - 77) X(any, ||, 0, i == 200) X(none, ||, 0, 0)
#define BITWISE(X) X(common, &, 0x7f, ~(1 << i % 3)) X(either, |, 1, 2 << i % 4) X(parity, ^, 9, i)

#define DECLARE(name, op, start, term) T name = start, name##_expected = start;
#define CLAUSE(name, op, start, term) reduction(op : name)
#define UPDATE(name, op, start, term) name = name op(T)(term);
#define UPDATE_EXPECTED(name, op, start, term) name##_expected = name##_expected op(T)(term);
#define VERIFY(name, op, start, term) CHECK(name == name##_expected);

#define TEST(Type, OPERATORS)                                   \
  {                                                             \
    typedef Type T;                                             \
    OPERATORS(DECLARE)                                          \
    ACC(parallel loop OPERATORS(CLAUSE))                        \
    OMP(target teams distribute parallel for OPERATORS(CLAUSE)) \
    for (int i = 0; i < n; i++) {                               \
      OPERATORS(UPDATE)                                         \
    }                                                           \
    for (int i = 0; i < n; i++) {                               \
      OPERATORS(UPDATE_EXPECTED)                                \
    }                                                           \
    OPERATORS(VERIFY)                                           \
  }
#define INTEGER(X) ANY_TYPE(X) BITWISE(X)
#define COMPLEX(X) X(sum, +, 3, i + I) X(product, *, 2, i % 50 == 1 ? 1 + I : 1)

#define EXTREMES(T)                                                                             \
  {                                                                                             \
    T low = 50, high = 50, lower = -9;                                                          \
    ACC(parallel loop reduction(min : low, lower) reduction(max : high))                        \
    OMP(target teams distribute parallel for reduction(min : low, lower) reduction(max : high)) \
    for (int i = 0; i < n; i++) {                                                               \
      const T x = (T)(i % 101 + 3);                                                             \
      low = x < low ? x : low, high = x > high ? x : high;                                      \
      lower = x < lower ? x : lower;                                                            \
    }                                                                                           \
    CHECK(low == 3 && high == 103 && lower == ((T)-9 < 0 ? (T)-9 : 3));                         \
  }

static void types(void) {
  TEST(_Bool, ANY_TYPE)
  TEST(signed char, INTEGER)
  TEST(unsigned short, INTEGER)
  TEST(int, INTEGER)
  TEST(unsigned long, INTEGER)
  TEST(__int128, INTEGER)
  TEST(float, ANY_TYPE)
  TEST(double, ANY_TYPE)
  TEST(float complex, COMPLEX)
  TEST(double complex, COMPLEX)
  EXTREMES(signed char)
  EXTREMES(unsigned)
  EXTREMES(long)
  EXTREMES(float)
  EXTREMES(double)
}

static void across_levels(void) {
  long total = 1, rows[6];
  ACC(parallel loop gang num_workers(3) vector_length(64) reduction(+ : total) copyout(rows))
  OMP(target teams distribute reduction(+ : total) map(from : rows))
  for (int i = 0; i < 6; i++) {
    long row = 1000;
    ACC(loop worker reduction(+ : row, total))
    OMP(parallel for reduction(+ : row, total))
    for (int j = 0; j < 10; j++) {
      int largest = 0;
      ACC(loop vector reduction(max : largest) reduction(+ : total))
      OMP(simd reduction(max : largest) reduction(+ : total))
      for (int k = 0; k < 100; k++) {
        largest = largest > i * j + k ? largest : i * j + k;
        total++;
      }
      row += largest;
    }
    rows[i] = row;
  }
  CHECK(total == 6001);
  for (int i = 0; i < 6; i++) CHECK(rows[i] == 1000 + 45 * i + 990);
}

// Each gang contributes once, and a loop that lacks the clause loses nothing.
static void whole_region(void) {
  int gangs = 10, sum = 0;
  ACC(parallel num_gangs(7) reduction(+ : gangs, sum))
  OMP(target teams num_teams(7) reduction(+ : gangs, sum)) {
    gangs = 1;
    ACC(loop gang vector)
    OMP(distribute simd)
    for (int i = 0; i < n; i++) sum += i;
  }
  CHECK(gangs == 17 && sum == n * (n - 1) / 2);
}

static void arrays(int* counts, int bins) {
  double moments[3] = {1, 1, 1};
  int grid[8][9] = {{0}}, largest[5] = {0, 0, 0, 0, -4};
  ACC(parallel loop reduction(+ : moments, grid, counts [1:bins]) reduction(max : largest [1:3]))
  OMP(target teams distribute parallel for reduction(+ : moments, grid, counts[1 : bins])
          reduction(max : largest[1 : 3]))
  for (int i = 0; i < n; i++) {
    for (int k = 0; k < 3; k++) moments[k] += k * i;
    grid[i % 8][i % 9]++;
    counts[1 + i % bins] += 2;
    if (i > largest[1 + i % 3]) largest[1 + i % 3] = i;
  }
  for (int i = 0; i < n; i++) grid[i % 8][i % 9]--, counts[1 + i % bins] -= 2;
  for (int k = 0; k < 3; k++)
    CHECK(moments[k] == 1 + k * n * (n - 1) / 2 && largest[1 + k] == n - 3 + k);
  for (int i = 0; i < 72; i++) CHECK(grid[i / 9][i % 9] == 0);
  for (int i = 0; i <= bins; i++) CHECK(counts[i] == 0);
  CHECK(largest[4] == -4);

  ACC(parallel loop reduction(+ : counts [0:2]))
  OMP(target teams distribute parallel for reduction(+ : counts[0 : 2]))
  for (int i = 0; i < n; i++) counts[i % 3 == 0]++;
  CHECK(counts[0] == 200 && counts[1] == 100);
}

int main(void) {
  int counts[41] = {0};
  types();
  across_levels();
  whole_region();
  arrays(counts, 40);
}
