// SPDX-License-Identifier: GPL-3.0-or-later
// { dg-do compile }
void f(int* a) {
#pragma omp target teams distribute map(a[:100])  // { dg-error {8-bit index} }
  for (signed char i = 0; i < 100; i++) {
#pragma omp parallel
#pragma omp critical
    a[i]++;
  }
}
