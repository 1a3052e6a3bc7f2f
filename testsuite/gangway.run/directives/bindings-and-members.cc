// SPDX-License-Identifier: GPL-3.0-or-later
// Clauses on names that stand for a part of another object.
// { dg-option-sets "-O0 -fopenacc" "-O2 -fopenacc" "-O0 -fopenmp" "-O2 -fopenmp" }
#include "check.h"

struct Cells {
  int total;
  int values[8];
};

static void bindings() {
  Cells cells{};
  auto& [total, values] = cells;
#pragma acc parallel loop copy(values [0:8]) reduction(+ : total)
#pragma omp target teams distribute parallel for map(values [0:8]) reduction(+ : total)
  for (int i = 0; i < 8; i++) total += values[i] = i;
  CHECK(cells.total == 28 && cells.values[7] == 7);

  union {
    int count;
    float unused;
  };
  count = 0;
#pragma acc parallel loop copy(count) reduction(+ : values [0:2])
#pragma omp target teams distribute parallel for map(count) reduction(+ : values [0:2])
  for (int i = 0; i < 8; i++) {
    values[i % 2] += 10;
#pragma acc atomic
#pragma omp atomic
    count += 2;
  }
  CHECK(count == 16 && cells.values[1] == 41);
}

struct Series {
  int total;
  int* values;

  void add_up() {
#pragma acc kernels copy(total)
#pragma omp target map(total)
    total += 100;
#pragma acc parallel loop copy(total) copyin(values [0:8])
#pragma omp target teams distribute parallel for reduction(+ : total) map(to : values [0:8])
    for (int i = 0; i < 8; i++) {
#pragma acc atomic
      total += values[i];
    }
  }
};

static void add_first(Series*& series) {
#pragma acc serial copyin(series->values [0:1])
#pragma omp target map(to : series->values [0:1])
  series->total += series->values[0];
}

struct Summary {
  const Cells& cells;
  int& last;

  void take_last() {
#pragma omp target
    last = cells.values[7];
  }

  void add_all() {
#pragma omp parallel num_threads(1)
#pragma omp target teams distribute parallel for reduction(+ : last)
    for (int i = 0; i < 8; i++) last += cells.values[i];
  }
};

int main() {
  bindings();
  Cells cells{0, {1, 2, 3, 4, 5, 6, 7, 8}};
  Series series{0, cells.values};
  series.add_up();
  Series* pointer = &series;
  add_first(pointer);
  CHECK(series.total == 137);
  int last = 0;
  Summary{cells, last}.take_last();
  Summary{cells, last}.add_all();
  CHECK(last == 44);
}
