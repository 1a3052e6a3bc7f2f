// SPDX-License-Identifier: GPL-3.0-or-later
// One array may be two items of a directive, among small ones that libgomp uploads together.
// { dg-option-sets "-O2 -fopenacc" "-O2 -fopenmp" }
#include "check.h"

enum { few = 100, many = 6000 };

static void add(int* out, const int* in, const int* small, const double* large) {
#pragma acc parallel loop copyout(out[:few]) copyin(in[:few], small[:few], large[:many])
#pragma omp target teams loop map(from : out[:few]) map(to : in[:few], small[:few], large[:many])
  for (int i = 0; i < few; i++) out[i] = in[i] + small[i] + (int)large[many - 1 - i];
}

static double product(const double* x, const double* y, const int* a, const int* b,
                      const double* z) {
  double sum = 0;
#pragma acc data copyin(x[:many], y[:many], a[:few], b[:few], z[:many])
#pragma omp target data map(to : x[:many], y[:many], a[:few], b[:few], z[:many])
#pragma acc parallel loop reduction(+ : sum)
#pragma omp target teams loop reduction(+ : sum)
  for (int i = 0; i < many; i++) sum += x[i] * y[i] + a[i % few] + b[i % few] + z[i];
  return sum;
}

// Only the part comes back, so the host keeps what it writes meanwhile.
static void double_part(int* whole, int* part) {
#pragma acc data copyout(part[:10]) copyin(whole[:few])
#pragma omp target data map(from : part[:10]) map(to : whole[:few])
  {
#pragma acc parallel loop present(whole[:few])
#pragma omp target teams loop
    for (int i = 0; i < few; i++) whole[i] *= 2;
    whole[0] = -1;
  }
}

int main(void) {
  static int a[few], b[few];
  static double x[many], z[many];
  for (int i = 0; i < few; i++) a[i] = 1, b[i] = 2;
  for (int i = 0; i < many; i++) x[i] = 3, z[i] = 4;
  add(a, a, b, x);
  CHECK(a[0] == 6 && a[few - 1] == 6);
  CHECK(product(x, x, a, b, z) == 21 * many);
  CHECK(product(z, x, a, a, z) == 28 * many);
  double_part(b, b + 20);
  CHECK(b[0] == -1 && b[19] == 2 && b[20] == 4 && b[29] == 4 && b[30] == 2);
}
