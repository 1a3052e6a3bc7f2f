// SPDX-License-Identifier: GPL-3.0-or-later
// The array and sized forms of `new` and `delete` call the program's own.
// { dg-option-sets "-O0" }
#include <cstdlib>

#include "check.h"

#pragma omp declare target
int allocations, releases;

void* operator new(std::size_t bytes) {
  allocations++;
  return std::malloc(bytes);
}

void operator delete(void* memory) noexcept {
  releases++;
  std::free(memory);
}
#pragma omp end declare target

int main() {
  int* volatile kept = nullptr;
  int counts[2];
#pragma omp target map(from : counts) private(kept)
  {
    kept = new int[3];
    delete[] kept;
    kept = new int;
    delete kept;
    counts[0] = allocations, counts[1] = releases;
  }
  CHECK(counts[0] == 2 && counts[1] == 2);
}
