// SPDX-License-Identifier: GPL-3.0-or-later
// Launches two kernels, one of them in library.c.
#include <stdio.h>

#pragma omp declare target
static int offset = 1000;
int scaled(int x);
#pragma omp end declare target

int from_library(int x);

static int compute(int x) {
#pragma omp target map(x)
  {
#ifdef ROUTINE_OUT_OF_REACH
    x = 5 * x + offset;
#else
    x = scaled(x) + offset;
#endif
  }
  return x;
}

int main(void) {
  const int theirs = from_library(1);
  offset = 2000;
#pragma omp target update to(offset)
  const int ours = compute(2);
  printf("%d %d\n", theirs, ours);
  return theirs != 205 || ours != 2010;
}
