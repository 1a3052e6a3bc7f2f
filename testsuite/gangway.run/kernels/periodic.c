// SPDX-License-Identifier: GPL-3.0-or-later
// Periodic and clamped reads need no `restrict`, and keep their order wherever the arrays overlap.
// { dg-option-sets "-O0" "-O2" }
// { dg-options "-fopt-info-omp" }
// { dg-final { scan-messages-not {stays sequential} } }
#include <string.h>

#include "check.h"

enum { size = 400, middle = size / 2 };
static unsigned memory[size], expected[size];

#define STENCIL(name, Index, statement)                                                   \
  static void name##_on_host(unsigned* a, unsigned* b, Index n, Index s) {                \
    for (Index i = 0; i < n; i++) statement;                                              \
  }                                                                                       \
  static void name(unsigned* a, unsigned* b, Index n, Index s) {                          \
    _Pragma("acc kernels present(a[:1], b[:1])") for (Index i = 0; i < n; i++) statement; \
  }
#define ROW(value) \
  for (int k = 0; k < 3 + (n & 1); k++) b[i * (3 + (n & 1)) + k] = value

STENCIL(next, int, b[i] = a[(i + 1) % n] + 3 * a[(i - 1 + n) % n])
STENCIL(shifted, int, b[i] = a[(i + s) % n] + 1)
STENCIL(divided, long, b[i] = a[(i - 3) % (s | 1)] + 1)
STENCIL(twice, int, b[i] = a[((i + s) % n + n) % n] + 1)
STENCIL(masked, int, b[i] = a[(i + 1) & (n - 1)] + a[i & s])
STENCIL(sized, size_t, b[i] = a[(i + n + s) % n] + 1)
STENCIL(wrapping, unsigned, b[i] = a[(i + s) % n] + 1)
STENCIL(chosen, int, b[i] = a[i == 0 ? n - 1 : i - 1] + a[i + 1 < n - 1 ? i + 1 : n - 1])
STENCIL(rows, int, ROW(a[(i - 1 + n) % n * (3 + (n & 1)) + k] + a[i * 4 + (k + s) % n]))
STENCIL(flat, int, ROW(a[(i * n + k + s) % (2 * n)] + 1))

static void reset(unsigned* array) {
  for (int i = 0; i < size; i++) array[i] = i * i;
}

#define COMPARE(name)                                                                    \
  do {                                                                                   \
    reset(memory), reset(expected);                                                      \
    name##_on_host(expected + middle, expected + middle + gap, n, s);                    \
    _Pragma("acc data copy(memory)") name(memory + middle, memory + middle + gap, n, s); \
    CHECK(memcmp(memory, expected, sizeof memory) == 0);                                 \
  } while (0)

int main(void) {
  static const int gaps[] = {-90, -32, -15, -14, -8, -7, -1, 0, 1, 6, 7, 8, 27, 31, 90};
  for (int n = 0; n <= 8; n += n ? 1 : 7)
    for (int s = -9; s <= 9; s += 6)
      for (size_t g = 0; g < sizeof gaps / sizeof *gaps; g++) {
        const int gap = gaps[g];
        COMPARE(next);
        COMPARE(shifted);
        COMPARE(divided);
        COMPARE(twice);
        COMPARE(masked);
        COMPARE(sized);
        COMPARE(wrapping);
        COMPARE(chosen);
        COMPARE(rows);
        COMPARE(flat);
      }
}
