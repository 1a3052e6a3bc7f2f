// SPDX-License-Identifier: GPL-3.0-or-later
// An object of a class with static members, which no clause names.
// { dg-option-sets "-O0 -fopenacc" "-O2 -fopenmp" }
#include "check.h"

struct Grid {
  static constexpr int size = 8;
  int cells[size];
};

constexpr Grid weights{{1, 2, 3, 4, 5, 6, 7, 8}};

static int weight(int i) { return weights.cells[i]; }

int main() {
  Grid grid{};
#ifdef _OPENACC
#pragma acc parallel loop
#else
#pragma omp target teams distribute parallel for
#endif
  for (int i = 0; i < Grid::size; i++) grid.cells[i] = Grid::size * weight(i);
  CHECK(grid.cells[7] == 64);
}
