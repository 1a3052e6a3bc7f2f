// SPDX-License-Identifier: GPL-3.0-or-later
// { dg-require-effective-target gcc-14 }
// { dg-additional-sources "inputs/indirect.c" }
#include "check.h"

int twice(int x);

int main(void) {
  int (*volatile function)(int) = twice;
  int result = 0;
#pragma omp target map(result) firstprivate(function)
  result = function(21);
  CHECK(result == 42);
}
