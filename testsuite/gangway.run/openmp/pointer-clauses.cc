// SPDX-License-Identifier: GPL-3.0-or-later
// Clauses whose pointer is an array's element, a member, or behind a reference.
// { dg-require-effective-target gcc-14 }
// { dg-option-sets "-O0" "-O2" }
#include <omp.h>

#include "check.h"

void row_of_an_array() {
  int row[4] = {1, 2, 3, 4};
  int* rows[3] = {nullptr, nullptr, row};
#pragma omp target data map(alloc : rows [0:3])
#pragma omp target map(rows[2] [0:4])
  for (int i = 0; i < 4; i++) rows[2][i] *= 2;
  CHECK(row[0] == 2 && row[3] == 8);
}

struct Buffer {
  int* data;
  int write_and_read() {
    int result = 0;
#pragma omp target is_device_ptr(data)
    *data = 5;
#pragma omp target is_device_ptr(data) map(from : result)
    result = *data;
    return result;
  }
};

void reference_in_a_structure() {
  int target = 0;
  int* pointer = &target;
  const struct { int*& reference; } holder{pointer};
  int** seen = nullptr;
#pragma omp target firstprivate(holder) map(from : seen)
  seen = &holder.reference;
  CHECK(seen == &pointer);
}

int main() {
  row_of_an_array();
  Buffer buffer{static_cast<int*>(omp_target_alloc(sizeof(int), omp_get_default_device()))};
  CHECK(buffer.write_and_read() == 5);
  omp_target_free(buffer.data, omp_get_default_device());
  reference_in_a_structure();
}
