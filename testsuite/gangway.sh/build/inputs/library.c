// SPDX-License-Identifier: GPL-3.0-or-later
// Its static variable and function have the same names as those of main.c.

#pragma omp declare target
int factor = 3;
static int offset = 100;
int scaled(int x) { return x * factor; }
#pragma omp end declare target

static int compute(int x) {
#pragma omp target map(x)
  x = scaled(x) + offset;
  return x;
}

// 5 x + 200, if updates reach the right device variables.
int from_library(int x) {
  factor = 5;
  offset = 200;
#pragma omp target update to(factor, offset)
  return compute(x);
}
