// SPDX-License-Identifier: GPL-3.0-or-later
// A combined construct maps the section that it reduces, wherever that starts.
// { dg-option-sets "-O0" "-O2" }
#include "check.h"

int main(void) {
  int cells[4] = {0};
  int* counts = cells;
  volatile int opaque = 1;
  int first = opaque;
#pragma omp target parallel for reduction(+ : counts [first:2])
  for (int i = 0; i < 100; i++) counts[first + i % 2]++;
  CHECK(cells[0] == 0 && cells[1] == 50 && cells[2] == 50 && cells[3] == 0);
}
