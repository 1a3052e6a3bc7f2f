// SPDX-License-Identifier: GPL-3.0-or-later
// { dg-do compile }
#pragma acc routine seq
void count(int* bins, int value);

void histogram(int n, const int* values) {
  int bins[100] = {0};
#pragma acc parallel copyin(values [0:n])
#pragma acc loop reduction(+ : bins)  // { dg-error {reduction on 'bins', a large array} }
  for (int i = 0; i < n; i++) count(bins, values[i]);
}
