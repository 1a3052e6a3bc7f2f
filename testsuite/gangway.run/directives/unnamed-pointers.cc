// SPDX-License-Identifier: GPL-3.0-or-later
// Pointers that no clause of a region names: null ones, constant ones, those that lambdas have
// captured, and those that lead to the region's own data.
// { dg-option-sets "-O0 -fopenacc" "-O2 -fopenacc" "-O2 -fopenmp" }
#include <utility>

#include "check.h"

namespace {

constexpr int n = 10;

void capture_what_the_region_maps() {
  int cells[n] = {};
  int* all = cells;
  int* rest = cells + 1;
  int* weights = nullptr;
  const auto by_value = [=](int i) { all[i] += weights ? weights[i] : 1; };
  const auto by_reference = [&](int i) { all[i] += 10; };
#pragma acc parallel loop copy(all [0:n])
#pragma omp target teams distribute parallel for map(all [0:n])
  for (int i = 0; i < n; i++) {
    by_value(i);
    by_reference(i);
  }
#pragma acc parallel loop copy(all [0:n])
#pragma omp target teams distribute parallel for map(all [0:n])
  for (int i = 0; i < n - 1; i++) rest[i] += 100;
#pragma acc data copy(all [0:n])
#pragma acc parallel loop default(present)
#pragma omp target teams distribute parallel for map(all [0:n]) nowait
  for (int i = 0; i < n; i++) by_value(i);
#pragma omp taskwait
  CHECK(cells[0] == 12 && cells[n - 1] == 112);
}

struct Grid {
  int* now;
  int* next;
  int* weights = nullptr;

  void step_inside() {
#pragma acc enter data copyin(this [0:1], now [2:n - 2], next [2:n - 2])
#pragma omp target enter data map(to : this [0:1], now [2:n - 2], next [2:n - 2])
    for (int step = 0; step < 4; step++) {
#pragma acc parallel loop present(now [2:n - 2], next [2:n - 2])
#pragma omp target teams distribute parallel for map(now [2:n - 2], next [2:n - 2])
      for (int i = 2; i < n; i++) next[i] = now[i] + (weights ? weights[i] : 1);
      std::swap(now, next);
    }
#pragma acc exit data copyout(now [2:n - 2], next [2:n - 2])
#pragma acc exit data delete (this [0:1])
#pragma omp target exit data map(from : now [2:n - 2], next [2:n - 2])
#pragma omp target exit data map(release : this [0:1])
  }
};

int storage[n];
int* const constant = storage + 1;

void use_a_constant() {
#pragma acc parallel loop copy(constant [2:4])
#pragma omp target teams distribute parallel for map(constant [2:4])
  for (int i = 2; i < 6; i++) constant[i] = i;
  CHECK(storage[4] == 3);

  int* on_device = nullptr;
#pragma acc data create(storage)
#pragma acc host_data use_device(constant)
#pragma omp target data map(alloc : storage)
#pragma omp target data use_device_ptr(constant)
  on_device = constant;
  CHECK(on_device != storage + 1);
}

}  // namespace

int main() {
  capture_what_the_region_maps();
  int first[n] = {};
  int second[n] = {};
  Grid{first, second}.step_inside();
  CHECK(first[1] == 0 && first[2] == 4 && second[n - 1] == 3);
  use_a_constant();
}
