// SPDX-License-Identifier: GPL-3.0-or-later
// An `auto` loop inside a gang loop gets lanes if it is independent, and stays in order if not.
// { dg-options "-fopt-info-omp" }
// { dg-final { scan-messages {auto-loops.c:17:\d+: optimized: loop runs on 32 vector lanes} } }
// { dg-final { scan-messages {auto-loops.c:19:\d+: optimized: loop stays sequential} } }
#include "check.h"

enum { ROWS = 5, LENGTH = 100 };

int main(void) {
  int a[ROWS][LENGTH];
  int total = 0;
#pragma acc parallel loop gang num_gangs(2) vector_length(32) copyout(a) reduction(+ : total)
  for (int i = 0; i < ROWS; i++) {
    total += i;

#pragma acc loop auto
    for (int j = 0; j < LENGTH; j++) a[i][j] = i + j;
#pragma acc loop auto
    for (int j = 1; j < LENGTH; j++) a[i][j] += a[i][j - 1];
  }
  CHECK(total == ROWS * (ROWS - 1) / 2);
  for (int i = 0; i < ROWS; i++)
    for (int j = 0; j < LENGTH; j++) CHECK(a[i][j] == (j + 1) * i + j * (j + 1) / 2);
}
