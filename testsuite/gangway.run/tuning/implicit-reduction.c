// SPDX-License-Identifier: GPL-3.0-or-later
// A variable that an inner loop only accumulates into is reduced, though no clause says so.
// Any other value that its iterations pass on makes it run in order.
// { dg-options "-lm" }
// { dg-option-sets "-O0" "-O2" }
#include <math.h>

#include "check.h"

enum { ROWS = 7, LENGTH = 1000 };

#pragma acc routine seq
__attribute__((noinline)) static void twice(int value, int* result) { *result = 2 * value; }

static void other_forms(void) {
  double out[ROWS][4];
  int doubled[ROWS][LENGTH];
  int shared = 0;
#pragma acc parallel loop gang copyout(out, doubled)
  for (int i = 0; i < ROWS; i++) {
    double sum = 0, most = 0, chosen = 0;
    float narrow = 0;
#pragma acc loop vector
    for (int j = 0; j < LENGTH; j++) {
      sum = sum + j + 1;
      most = fmax(most, j * 37 % LENGTH);
    }
#pragma acc loop vector
    for (int j = 0; j < LENGTH; j++)
      if (j * 37 % LENGTH > chosen) chosen = j * 37 % LENGTH;
#pragma acc loop vector
    for (int j = 0; j < LENGTH; j++) narrow += j + 0.5;
#pragma acc loop vector
    for (int j = 0; j < LENGTH; j++) {
      twice(j, &shared);
      doubled[i][j] = shared;
    }
    out[i][0] = sum, out[i][1] = most, out[i][2] = chosen, out[i][3] = narrow;
  }
  CHECK(out[1][0] == 500500 && out[1][1] == 999 && out[1][2] == 999 && out[1][3] == 500000);
  for (int j = 0; j < LENGTH; j++) CHECK(doubled[2][j] == 2 * j);
}

int main(void) {
  other_forms();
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
