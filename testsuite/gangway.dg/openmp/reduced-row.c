// SPDX-License-Identifier: GPL-3.0-or-later
// { dg-do compile }
void count(int* rows[3], int n) {
  int* own[3] = {rows[0], rows[1], rows[2]};
  // { dg-error {what an element of .*own.* points to} .+1 }
#pragma omp target parallel for reduction(+ : own[1] [0:4])
  for (int i = 0; i < n; i++) own[1][i % 4]++;
    // { dg-error {what an element of .*rows.* points to} .+1 }
#pragma omp target parallel for reduction(+ : rows[1] [0:4])
  for (int i = 0; i < n; i++) rows[1][i % 4]++;
}
