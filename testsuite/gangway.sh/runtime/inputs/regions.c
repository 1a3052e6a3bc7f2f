// SPDX-License-Identifier: GPL-3.0-or-later
// Three regions, of which the argument count picks the last or not.
#include <stdio.h>

static double a[1 << 17];

int main(int argc, char** argv) {
  const int n = sizeof a / sizeof *a;
  double sum = 0;
#line 10
#pragma acc data copy(a)
  for (int round = 0; round < 3; round++) {
#line 20
#pragma acc parallel loop num_gangs(7) vector_length(64) async
    for (int i = 0; i < n; i++) a[i] += 1;
#pragma acc wait
  }
#line 30
#pragma acc parallel loop copyin(a [0:n / 2]) reduction(+ : sum)
  for (int i = 0; i < n / 2; i++) sum += a[i];
  if (argc > 1) {
#line 40
#pragma acc parallel loop
    for (int i = 0; i < n; i++) a[i] = 0;
  }
  printf("sum %.0f\n", sum);
}
