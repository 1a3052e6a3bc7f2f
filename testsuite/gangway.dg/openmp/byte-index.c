// SPDX-License-Identifier: GPL-3.0-or-later
// { dg-do compile }
void f(int* a) {
#pragma omp target teams distribute collapse(2) map(a[:100])  // { dg-error {8-bit index} }
  for (unsigned char i = 0; i < 100; i++)
    for (unsigned char j = 0; j < i; j++) a[i]++;
}
