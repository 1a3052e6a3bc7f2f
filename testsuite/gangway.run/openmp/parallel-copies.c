// SPDX-License-Identifier: GPL-3.0-or-later
// Each thread of `target parallel` gets its own copy of an array whose length varies.
// { dg-option-sets "-O0" "-O2" }
#include <omp.h>

#include "check.h"

int main(int argc, char** argv) {
  (void)argv;
  int values[argc + 4];
  values[1] = 7;
  int sum = 0;
#pragma omp target parallel firstprivate(values) reduction(+ : sum) num_threads(4)
  {
    values[1] += omp_get_thread_num();
#pragma omp barrier
    sum += values[1];
  }
  CHECK(sum == 34 && values[1] == 7);
}
