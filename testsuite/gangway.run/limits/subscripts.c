// SPDX-License-Identifier: GPL-3.0-or-later
// Subscripts that wrap around are not affine, however much they look it.
// { dg-option-sets "-O2 -fopenacc" "-O2 -fopenmp -fwrapv" }
#include <limits.h>
#include <stdint.h>

#include "../directives/inputs/models.h"
#include "check.h"

enum { size = 1 << 16, n = 70001 };
static int table[2 * size], device[n];

#define COMPARE(value)                                                         \
  ACC(parallel loop copyin(table) copyout(device))                             \
  OMP(target teams distribute parallel for map(to : table) map(from : device)) \
  for (int i = 0; i < n; i++) device[i] = value;                               \
  for (int i = 0; i < n; i++) CHECK(device[i] == (value))

static inline int window(const int* a, unsigned first, unsigned base) {
  int sum = 0;
  for (unsigned k = first; k != first + 11; k++) sum += a[k - base] * (int)(k - first);
  return sum;
}

static inline int narrow_window(const int* a, uint8_t first, uint8_t end) {
  int sum = 0;
  for (uint8_t k = first; k != end; k++) sum += a[k];
  return sum;
}

__attribute__((noipa)) static void compare_all(unsigned near_end, int near_max) {
  COMPARE(table[(uint8_t)i] + 2 * table[(uint8_t)(i + 1)] + 3 * table[(uint8_t)i + 1]);
  COMPARE(table[size + (int16_t)i] + 2 * table[size + (int16_t)(i + 1)]);
  COMPARE(table[near_end + i + 500] + 2 * table[near_end + i + 501]);
  COMPARE(table[(near_end + i) % size] + 2 * table[(near_end + i + 1UL) >> 16]);
  COMPARE(table[size + (int)(near_end + i) / 2] + 2 * table[size + (int)(near_end + i + 2) / 2]);
  COMPARE(table[i & (size - 1)] + 2 * table[(i + 1) & (size - 1)]);
  // The same sum, once where it cannot overflow and once where it wraps.
  COMPARE((i < 100 ? table[near_max + i - near_max / 2 * 2] : 0) +
          table[size + ((long)(int)((unsigned)near_max + i) >> 16)]);
  COMPARE(window(table, near_end + i, near_end));
  COMPARE(narrow_window(table, i, i + 9));
}

int main(void) {
  for (int i = 0; i < 2 * size; i++) table[i] = i * 7919 % 10007;
  compare_all(UINT_MAX - 300, INT_MAX - 100);
}
