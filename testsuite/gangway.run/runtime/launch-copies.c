// SPDX-License-Identifier: GPL-3.0-or-later
// A launch on present data copies nothing, even for the result of a reduction.
// { dg-option-sets "-O2 -fopenacc" "-O2 -fopenmp" }
// { dg-final { scan-trace-times {gangway: upload \S*launch-copies.c:1[34] } 1 } }
// { dg-final { scan-trace-times {gangway: (upload|download)} 1 } }
#include "check.h"

int main(int argc, char** argv) {
  const int n = 999 + argc;
  double* x = malloc(n * sizeof *x);
  for (int i = 0; i < n; i++) x[i] = i;
    // The one transfer:
#pragma acc enter data copyin(x [0:n])
#pragma omp target enter data map(to : x [0:n])
  for (int round = 1; round <= 3; round++) {
    double sum = 0.5;
    long count = 0;
#pragma acc parallel loop present(x [0:n])
#pragma omp target teams distribute parallel for
    for (int i = 0; i < n; i++) x[i] += 1;
#pragma acc parallel loop present(x [0:n]) reduction(+ : sum, count)
#pragma omp target teams distribute parallel for reduction(+ : sum, count)
    for (int i = 0; i < n; i++) sum += x[i], count++;
    CHECK(sum == 499500.5 + round * n && count == n);
  }
}
