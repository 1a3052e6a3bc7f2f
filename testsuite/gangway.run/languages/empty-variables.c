// SPDX-License-Identifier: GPL-3.0-or-later
// A variable of no size shares its address with the next one.
// { dg-options "-fno-toplevel-reorder" }
#include "check.h"

#pragma omp declare target
int nothing[0] __attribute__((section(".data"))) = {};
int tally = 1;
#pragma omp end declare target

int main(void) {
  tally = 5;
#pragma omp target map(always, tofrom : tally)
  tally++;
  CHECK(tally == 6);
}
