// SPDX-License-Identifier: GPL-3.0-or-later
// { dg-do compile }
int twice(void) {
  int a[9];
#pragma omp target map(a, a [0:2])  // { dg-error {.a. appears more than once} }
  a[1] = 1;
  return a[1];
}
