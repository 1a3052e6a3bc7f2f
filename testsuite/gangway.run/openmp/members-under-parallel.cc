// SPDX-License-Identifier: GPL-3.0-or-later
// Clauses on members of *this, inside the host's `parallel` and in several directives of a
// template.
#include "check.h"

template <class Number>
struct Totals {
  Number sum;
  Number* cells;

  void add_twice() {
#pragma omp target teams distribute parallel for reduction(+ : sum)
    for (int i = 0; i < 10; i++) sum += 1;
#pragma omp target teams distribute parallel for reduction(+ : sum)
    for (int i = 0; i < 10; i++) sum += 2;
  }

  Number* device_address() {
    Number* address = nullptr;
#pragma omp parallel num_threads(2)
#pragma omp single
#pragma omp target data map(alloc : cells [0:4])
#pragma omp target data use_device_ptr(cells)
    address = cells;
    return address;
  }

  Number successor() {
    return [this] {
      Number result = 0;
#pragma omp parallel num_threads(2)
#pragma omp single
#pragma omp target teams num_teams(1) firstprivate(sum) map(result)
      result = ++sum;
      return result;
    }();
  }
};

int main() {
  int cells[4];
  Totals<int> totals{3, cells};
  totals.add_twice();
  CHECK(totals.sum == 33);
  CHECK(totals.device_address() != cells);
  CHECK(totals.successor() == 34 && totals.sum == 33);
}
