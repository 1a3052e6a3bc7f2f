// SPDX-License-Identifier: GPL-3.0-or-later
// Private arrays too large or too variable for the stack, with and without their lanes interleaved.
// { dg-option-sets "-O2 -fopenacc" "-O2 -fopenmp" }
#include <string.h>

#include "check.h"

#ifdef _OPENACC
#define LOOP _Pragma("acc parallel loop gang vector copyout(out)")
#else
#define LOOP _Pragma("omp target teams distribute parallel for map(from : out)")
#endif

enum { n = 333, large = 1100 };
static double out[n];

int main(int argc, char** argv) {
  const int m = 18 + argc * 2;
  LOOP for (int i = 0; i < n; i++) {
    double a[m];
    double b[m];
    memset(a, 0, sizeof a);
    for (int k = 0; k < m; k += 2) a[k] = i + k;
    memcpy(b, a, sizeof a);
    double sum = 0;
    for (const double* p = b + m; p != b;) sum += *--p;
    out[i] = sum;
  }
  for (int i = 0; i < n; i++) CHECK(out[i] == 10 * i + 90);

  LOOP for (int i = 0; i < n; i++) {
    long wide[m];
    _Alignas(8) int narrow[2 * m];
    for (int k = 0; k < 2 * m; k++) narrow[k] = k % 2 ? 0 : i + k;
    memcpy(wide, narrow, sizeof wide);
    out[i] = (double)(wide[i % m] + ((const unsigned char*)narrow)[8 * argc]);
  }
  for (int i = 0; i < n; i++) CHECK(out[i] == i + 2 * (i % m) + (i + 2) % 256);

  LOOP for (int i = 0; i < n; i++) {
    double a[large];
    a[argc] = i;
    a[argc + m] = 2 * i;
    out[i] = a[argc + (i % 2) * m];
  }
  for (int i = 0; i < n; i++) CHECK(out[i] == i * (1 + i % 2));

  // Neither of these asks for more scratch memory than a device has.
  const int huge = argc * 2000000000;
  LOOP for (int i = 0; i < n; i++) {
    out[i] = i;
    if (huge > large) continue;
    double a[huge];
    for (int k = 0; k < huge; k++) a[k] = k;
    out[i] = a[i % huge];
  }
  CHECK(out[5] == 5);
#pragma acc parallel loop gang vector num_gangs(2000000) vector_length(256) copyout(out)
  for (int i = 0; i < n; i++) {
    double a[large];
    for (int k = 0; k < m; k++) a[k] = k + i;
    out[i] = a[i % m];
  }
  CHECK(out[5] == 10);
}
