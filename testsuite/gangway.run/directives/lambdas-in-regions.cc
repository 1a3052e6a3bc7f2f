// SPDX-License-Identifier: GPL-3.0-or-later
// A lambda inside a region may be all that uses `this`, or a pointer.
// { dg-option-sets "-O0 -fopenacc" "-O2 -fopenacc" "-O0 -fopenmp" "-O2 -fopenmp" }
#include "check.h"

struct Scaler {
  int* cells;
  int& factor;
  int offset;

  void run() {
#pragma acc parallel loop copy(this [0:1], cells [0:4], factor)
#pragma omp target teams distribute parallel for map(cells [0:4], factor)
    for (int i = 0; i < 4; i++) [&] { cells[i] = factor * i + offset; }();
  }
};

void raise_all(int* cells) {
#pragma acc enter data copyin(cells [0:4])
#pragma omp target enter data map(to : cells [0:4])
#pragma acc kernels
#pragma omp target
  for (int i = 0; i < 4; i++) [&] { cells[i] += 100; }();
#pragma acc exit data copyout(cells [0:4])
#pragma omp target exit data map(from : cells [0:4])
}

int* step_forward(int* pointer) {
#pragma acc kernels copy(pointer)
#pragma omp target map(pointer)
  [&] { pointer++; }();
  return pointer;
}

int main() {
  int cells[4] = {};
  int factor = 10;
  Scaler{cells, factor, 1}.run();
  raise_all(cells);
  CHECK(cells[0] == 101 && cells[3] == 131);
  CHECK(step_forward(cells) == cells + 1);
}
