// SPDX-License-Identifier: GPL-3.0-or-later
// Clauses on what a lambda has captured mean what they do in any function.
// { dg-option-sets "-O0 -fopenacc" "-O2 -fopenacc" "-O0 -fopenmp" "-O2 -fopenmp -g" }
#include <vector>

#include "check.h"

#ifdef _OPENACC
#include <openacc.h>
#endif

static void scalars() {
  int result = 0;
  int on_device = 1;
  int count = 0;
#pragma acc data copyin(on_device)
#pragma omp target data map(to : on_device)
  {
    on_device = 2;
    [&] {
#pragma acc serial copyout(result) copy(on_device)
#pragma omp target map(from : result) map(on_device)
      result = 10 * on_device;
      CHECK(result == 10);
#pragma acc serial copyout(result) firstprivate(on_device)
#pragma omp target map(from : result)
      result = 10 * on_device++;
      CHECK(result == 20 && on_device == 2);
    }();
  }
#pragma acc data copy(count)
  [&](auto step) {
    [&] {
#pragma acc parallel loop
#pragma omp target teams distribute parallel for map(count)
      for (int i = 0; i < 100; i++) {
#pragma acc atomic
#pragma omp atomic
        count += step;
      }
    }();
  }(2);
  CHECK(count == 200);
}

static void copies() {
  int cells[10] = {};
  int* pointer = cells;
  int i = 0;
  struct {
    int sum = 0;
    int steps[3] = {1, 2, 3};
  } state;
  auto run = [=]() mutable {
#pragma acc enter data copyin(state)
#pragma omp target enter data map(to : state)
#pragma acc parallel loop copy(pointer [0:10]) present(state)
#pragma omp target teams distribute parallel for map(pointer [0:10])
    for (i = 0; i < 10; i++) pointer[i] += i * state.steps[2];
#pragma acc serial
#pragma omp target
    state.sum += 5;
#pragma acc exit data copyout(state)
#pragma omp target exit data map(from : state)
    return state.sum;
  };
  CHECK(run() == 5);
  CHECK(run() == 10);
  CHECK(cells[9] == 54 && state.sum == 0);
}

static void pointers() {
  std::vector<int> storage(10, 1);
  int* data = storage.data();
#ifdef _OPENACC
  int* on_device = static_cast<int*>(acc_copyin(data, 10 * sizeof(int)));
  [=] {
#pragma acc parallel loop deviceptr(on_device)
    for (int i = 0; i < 10; i++) on_device[i] = i;
  }();
  [&] {
#pragma acc parallel loop present(data)
    for (int i = 0; i < 10; i++) data[i] += 2;
#pragma acc data present(data)
#pragma acc kernels
    for (int i = 0; i < 10; i++) data[i] -= 1;
  }();
  acc_copyout(data, 10 * sizeof(int));
#else
  [&] {
#pragma omp target map(data, data [0:10])
    for (int i = 0; i < 10; i++) data[i] += i - 1;
#pragma omp target enter data map(to : data, data [2:8])
#pragma omp target map(alloc : data)
    data[9] += 1;
#pragma omp target exit data map(from : data, data [2:8])
  }();
#endif
  CHECK(data == storage.data() && storage[9] == 10);
}

static int last_of_rows(int width) {
  return [&] {
    int rows[2][width];
#pragma acc parallel loop copyout(rows [1:1] [0:width])
#pragma omp target teams distribute parallel for map(from : rows [1:1] [0:width])
    for (int i = 0; i < width; i++) rows[1][i] = i + sizeof rows[1];
    return rows[1][width - 1];
  }();
}

struct Field {
  int length = 8;
  int* values = nullptr;

  int doubled_sum() {
    int sum = 0;
    [&] {
#pragma acc parallel loop copy(values [0:length]) reduction(+ : sum)
#pragma omp target teams distribute parallel for map(values [0:length]) reduction(+ : sum)
      for (int i = 0; i < length; i++) sum += values[i] *= 2;
    }();
    return sum;
  }

  void number() {
    [this] {
#pragma acc parallel loop copy(values [0:length]) num_workers(values[0])
#pragma omp target teams distribute parallel for map(values [0:length]) thread_limit(values[0])
      for (int i = 1; i < length; i++) values[i] = i;
    }();
  }
};

int main() {
  scalars();
  copies();
  pointers();
  CHECK(last_of_rows(7) == 34);
  int values[8] = {1, 2, 3};
  Field field{8, values};
  CHECK(field.doubled_sum() == 12 && values[2] == 6);
  field.number();
  CHECK(values[7] == 7);
}
