// SPDX-License-Identifier: GPL-3.0-or-later
// What becomes of each nest, and why.
// { dg-options "-fopt-info-omp" }
// clang-format off
// { dg-final { scan-messages {:19:\d+: optimized: nest is rescheduled: 2 parallel loops around \(1 accumulating loop\)} } }
// { dg-final { scan-messages {:22:\d+: optimized: nest is rescheduled: 1 wavefront loop around \(1 parallel loop\)} } }
// { dg-final { scan-messages {:24:\d+: optimized: nest is rescheduled: a copy of old values, then 1 parallel loop} } }
// { dg-final { scan-messages {:25:\d+: optimized: loop stays sequential: there is a dependence between the read at line 25 and the write at line 25} } }
// { dg-final { scan-messages {:26:\d+: optimized: loop stays sequential: the write at line 26 has no affine subscript} } }
// { dg-final { scan-messages {:27:\d+: optimized: loop stays sequential: each iteration needs a value from the one before} } }
// { dg-final { scan-messages {:28:\d+: optimized: loop is parallel, with a reduction} } }
// { dg-final { scan-messages {:29:\d+: optimized: loop stays sequential: a function that it calls may touch any memory} } }
// clang-format on
#include <stdio.h>

double nests(int n, double* a, double* b, double* c, const int* index, double s) {
#pragma acc kernels
  {
    for (int k = 0; k < n; k++)
      for (int i = 0; i < n; i++)
        for (int j = 0; j < n; j++) c[i * n + j] += a[i * n + k] * b[k * n + j];
    for (int i = 1; i < n; i++)
      for (int j = 1; j < n; j++) a[i * n + j] = a[(i - 1) * n + j] * a[i * n + j - 1];
    for (int i = 0; i < n; i++) a[i] = a[i + 1];
    for (int i = 1; i < n; i++) b[i] = b[i - 1] + c[i];
    for (int i = 0; i < n; i++) a[index[i]] = 0;
    for (int i = 0; i < n; i++) s = s * a[i] + 1;
    for (int i = 0; i < n; i++) s += a[i];
    for (int i = 0; i < n; i++) printf("%g\n", a[i]);
  }
  return s;
}

int main(void) {}
