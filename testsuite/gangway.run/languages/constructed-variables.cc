// SPDX-License-Identifier: GPL-3.0-or-later
// Declared variables whose initializers run as the program starts, before and after a first region.
// { dg-option-sets "-O0" "-O2" }
#include "check.h"

static volatile int seven = 7;

int scales;
#pragma omp declare target(scales)

struct Scale {
  Scale() : factor(seven) { scales++; }
  int factor;
};

static int read_early();

#pragma omp declare target
Scale scale;
const double step = 1.0 / (seven + 1);
inline int lengths[2] = {1, seven};
int target = 5;
int* pointer = &target;
#pragma omp end declare target

int** where = seven > 0 ? &pointer : nullptr;
#ifndef __OPTIMIZE__
int early = read_early();
#endif

[[maybe_unused]] static int read_early() {
  int value = 0;
#pragma omp target map(from : value)
  value = target;
  return value;
}

int main() {
  double sum = 0;
#pragma omp target map(from : sum)
  sum = scale.factor + step + lengths[0] + lengths[1] + *pointer + scales;
  CHECK(sum == 21.125);
}
