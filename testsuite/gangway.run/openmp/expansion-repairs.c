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

static void add_to_every(int step, int* first, int count) {
#pragma omp target teams distribute parallel for schedule(static, 2) map(first[:count])
  for (int* cell = first; cell < first + count; cell += step)
    for (int j = 0; j < step; j++) ++*cell;
}

static void check_pointer_bounds(void) {
  int counts[12] = {0};
#pragma omp target teams distribute parallel for collapse(2)
  for (int* row = &counts[1]; row < &counts[4]; row++)
    for (int* cell = &counts[1]; cell < row + 1; cell++) {
#pragma omp atomic
      ++*cell;
    }
  CHECK(counts[0] == 0 && counts[1] == 3 && counts[2] == 2 && counts[3] == 1);
}

int main(void) {
  check_pointer_bounds();

  int cells[4][12] = {0};
#pragma omp target map(cells) map(always, from : last)
  {
    mark_band(cells);
    find_last((const int*)cells);
  }
  for (int i = 0; i < 4; i++)
    for (int j = 0; j < 12; j++) CHECK(cells[i][j] == (j > 2 * i && j < 2 * i + 4));
  CHECK(last == 45);

  int row[20] = {0};
  volatile int step = 3;
  add_to_every(step, row, 20);
  for (int i = 0; i < 20; i++) CHECK(row[i] == (i % 3 == 0 ? 3 : 0));
}
