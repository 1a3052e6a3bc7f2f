// SPDX-License-Identifier: GPL-3.0-or-later
// The arrays that routines share among lanes need not all fit in shared memory.
#include "check.h"

#define REVERSE(name)                                                                            \
  _Pragma("acc routine vector") __attribute__((noinline)) static void name(double* row, int n) { \
    double kept[32];                                                                             \
    _Pragma("acc loop vector") for (int i = 0; i < n; i++) kept[i] = row[i] + __LINE__;          \
    _Pragma("acc loop vector") for (int i = 0; i < n; i++) row[i] = kept[n - 1 - i] - __LINE__;  \
  }
REVERSE(a)
REVERSE(b)
REVERSE(c)
REVERSE(d)
REVERSE(e)
REVERSE(f)
REVERSE(g)

int main(int argc, char** argv) {
  static double rows[40][32];
  const int n = 31 + argc;
  rows[35][0] = 5;
#pragma acc parallel loop gang worker num_workers(32) vector_length(32) copy(rows)
  for (int r = 0; r < 40; r++) {
    a(rows[r], n), b(rows[r], n), c(rows[r], n), d(rows[r], n);
    e(rows[r], n), f(rows[r], n), g(rows[r], n);
  }
  CHECK(rows[35][31] == 5 && rows[35][0] == 0);
}
