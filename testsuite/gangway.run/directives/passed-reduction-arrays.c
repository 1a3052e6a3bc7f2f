// SPDX-License-Identifier: GPL-3.0-or-later
// A large array under an OpenACC reduction may be handed to a function.
// { dg-option-sets "-O0" "-O2" }
#include "check.h"

enum { n = 500, bins = 40 };

#pragma acc routine seq
__attribute__((noinline)) static void count(int* counts, int value) { counts[value]++; }

static void raise_to(double* most, double value) {
  if (value > *most) *most = value;
}

static void section(int* counts, int first, int length) {
#pragma acc parallel loop reduction(+ : counts [first:length])
  for (int i = 0; i < n; i++) count(counts, first + i % length);
}

int main(void) {
  int counts[bins] = {7, 0, 0, 0, 0, 1};
  section(counts, 5, 25);
  CHECK(counts[0] == 7 && counts[5] == 21 && counts[29] == 20 && counts[30] == 0);

  double most[2][bins] = {{900}};
#pragma acc parallel loop gang reduction(max : most) copy(most)
  for (int i = 0; i < 10; i++) {
    raise_to(&most[1][i], i + 1);
#pragma acc loop vector reduction(max : most)
    for (int k = 0; k < n; k++) raise_to(most[0] + k % bins, k + i);
  }
  CHECK(most[0][0] == 900 && most[0][1] == 490 && most[1][9] == 10 && most[1][10] == 0);
}
