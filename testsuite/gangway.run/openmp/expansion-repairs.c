// SPDX-License-Identifier: GPL-3.0-or-later
// Loops that GCC expands wrongly.
// { dg-option-sets "-O0" "-O2" }
#include "check.h"

#pragma omp declare target
int last;

void mark_band(int (*cells)[12]) {
#pragma omp parallel for collapse(2) num_threads(5)
  for (int i = 0; i < 4; i++)
    for (int j = 2 * i + 1; j < 2 * i + 4; j++) cells[i][j]++;
}

void find_last(const int* values) {
#pragma omp parallel num_threads(3)
#pragma omp for simd lastprivate(conditional : last) schedule(static, 4)
  for (int i = 4; i < 48; i++)
    if (values[i]) last = i;
}
#pragma omp end declare target

int main(void) {
  int cells[4][12] = {0};
#pragma omp target map(cells) map(always, from : last)
  {
    mark_band(cells);
    find_last((const int*)cells);
  }
  for (int i = 0; i < 4; i++)
    for (int j = 0; j < 12; j++) CHECK(cells[i][j] == (j > 2 * i && j < 2 * i + 4));
  CHECK(last == 45);
}
