// SPDX-License-Identifier: GPL-3.0-or-later
// { dg-do compile }
void twice(int* p, int x) {
  int a[9];
#pragma omp target map(a, a [0:2])  // { dg-error {.a. appears} }
  a[1] = 1;
#pragma omp target map(x) private(x)  // { dg-error {.x. appears} }
  x = 1;
#pragma acc parallel present(p) copy(p [0:2])  // { dg-error {.p. appears} }
  p[1] = 1;
}
