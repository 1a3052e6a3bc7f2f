// SPDX-License-Identifier: GPL-3.0-or-later
// A member function's region follows member pointers that the host has swapped, named or not.
// { dg-option-sets "-O0" "-O2" }
#include <utility>

#include "check.h"

struct Buffers {
  int* now;
  int* next;

  void step() {
#pragma omp target teams distribute parallel for map(now[:4])
    for (int i = 0; i < 4; i++) next[i] = 2 * now[i];
    std::swap(now, next);
  }
};

int main() {
  int first[4] = {1, 2, 3, 4}, second[4] = {};
  Buffers buffers{first, second};
#pragma omp target enter data map(to : buffers, buffers.now[:4], buffers.next[:4])
  for (int round = 0; round < 3; round++) buffers.step();
#pragma omp target exit data map(from : buffers.now[:4], buffers.next[:4]) map(delete : buffers)
  CHECK(second[3] == 32 && first[3] == 16);
}
