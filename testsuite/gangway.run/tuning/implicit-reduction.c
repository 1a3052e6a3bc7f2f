// SPDX-License-Identifier: GPL-3.0-or-later
// A variable that an inner loop only accumulates into is reduced, though no clause says so.
// { dg-option-sets "-O0" "-O2" }
#include "check.h"

enum { ROWS = 7, LENGTH = 1000 };

int main(void) {
  long sums[ROWS];
  double halves[ROWS];
#pragma acc parallel loop gang copyout(sums, halves)
  for (int i = 0; i < ROWS; i++) {
    long sum = i;
    double half = 0;
#pragma acc loop vector
    for (int j = 0; j < LENGTH; j++) {
      sum += j;
      if (j % 2) half += 0.5;
    }
    sums[i] = sum;
    halves[i] = half;
  }
  for (int i = 0; i < ROWS; i++)
    CHECK(sums[i] == i + LENGTH * (LENGTH - 1) / 2 && halves[i] == LENGTH / 4);
}
