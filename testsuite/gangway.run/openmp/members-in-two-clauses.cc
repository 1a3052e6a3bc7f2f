// SPDX-License-Identifier: GPL-3.0-or-later
// A member of *this may be mapped by a region, and shared, copied or reduced by its parts.
// { dg-option-sets "-O0" "-O2" }
// { dg-options "-std=c++20" }
#include "check.h"

struct Counter {
  int total = 0;
  int step = 3;
  int few : 5 = 1;
  int* cells = nullptr;

  void share() {
#pragma omp target teams distribute parallel for map(total, cells [0:4]) shared(total, cells)
    for (int i = 0; i < 4; i++) {
      cells[i] = i;
#pragma omp atomic
      total += i;
    }
  }

  void copy() {
#pragma omp target teams distribute parallel for map(step, cells [0:4]) firstprivate(step, cells)
    for (int i = 0; i < 4; i++) {
      cells[i] += step;
      if (i == 3) step = 0;
    }
  }

  void reduce_inside() {
#pragma omp target map(total)
#pragma omp parallel for reduction(+ : total, few)
    for (int i = 0; i < 4; i++) total += i, few += 1;
    [this] {
#pragma omp target teams num_teams(1)
#pragma omp parallel for lastprivate(step)
      for (int i = 0; i < 4; i++) step = 10 * i;
    }();
  }

  void reduce_mapped() {
#pragma omp target teams distribute parallel for map(total) map(always, to : cells [2:2]) reduction(+ : total)
    for (int i = 2; i < 4; i++) total += cells[i];
  }

  void use_device_cells() {
#pragma omp target teams distribute parallel for is_device_ptr(cells) reduction(+ : cells [0:4])
    for (int i = 0; i < 8; i++) cells[i % 4] += 10;
#pragma omp target teams distribute parallel for is_device_ptr(cells) shared(cells)
    for (int i = 0; i < 4; i++) cells[i] += 100;
  }
};

int main() {
  int cells[4] = {};
  Counter counter;
  counter.cells = cells;
  counter.share();
  CHECK(counter.total == 6 && cells[3] == 3);
  counter.copy();
  CHECK(counter.step == 3 && cells[3] == 6);
  counter.reduce_inside();
  CHECK(counter.total == 12 && counter.few == 5 && counter.step == 30);
  counter.reduce_mapped();
  CHECK(counter.total == 23);
#pragma omp target data map(cells) use_device_addr(cells)
  {
    counter.cells = cells;
    counter.use_device_cells();
  }
  CHECK(cells[0] == 123 && cells[3] == 126);
}
