// SPDX-License-Identifier: GPL-3.0-or-later
// Loops in a member function, which is compiled once more for the device's schedules.
// { dg-option-sets "-O0" "-O2" }
#include "check.h"

#pragma omp declare reduction(larger:short                                     \
                              : omp_out = omp_in > omp_out ? omp_in : omp_out) \
    initializer(omp_priv = -1)

#pragma omp declare target
struct Counter {
  int index;
};

struct Table : virtual Counter {
  short largest[4] = {};

  void fill() {
#pragma omp parallel for lastprivate(Counter::index)
    for (Counter::index = 0; Counter::index < 11; Counter::index += 3) largest[index / 3] = 1;
#pragma omp parallel for reduction(larger : largest)
    for (int i = 0; i < 40; i++)
      if (i > largest[i % 4]) largest[i % 4] = i;
  }
};

// The comparison needs a temporary between the load and the store.  No region calls it.
void swap_if(float& x, long double expected) {
#pragma omp atomic compare
  x = x == expected ? 1.0F : x;
}
#pragma omp end declare target

int main() {
  int index = 0, largest = 0;
#pragma omp target map(index, largest)
  {
    Table table;
    table.fill();
    index = table.index, largest = table.largest[1];
  }
  CHECK(index == 12 && largest == 37);

  float x = 3;
  swap_if(x, 3);
  CHECK(x == 1);
}
