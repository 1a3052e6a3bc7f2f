// SPDX-License-Identifier: GPL-3.0-or-later
// A section that starts some elements or rows into an array, whether or not their size is constant.
// { dg-option-sets "-O0 -fopenacc" "-O2 -fopenmp" }
#include "check.h"

static void number_rows(int width, int grid[][width], int first) {
#pragma acc parallel loop copy(grid [first:2] [0:width])
#pragma omp target teams distribute parallel for map(grid [first:2] [0:width])
  for (int i = first; i < first + 2; i++)
    for (int j = 0; j < width; j++) grid[i][j] += i;
}

static void mark(int rows[][4]) {
#pragma acc serial copy(rows [2:1] [1:2])
#pragma omp target map(rows [2:1] [1:2])
  rows[2][2] = 1;
}

static void double_rows(int width, int grid[][width], int first) {
#pragma acc data copy(grid [first:2] [0:width])
#pragma acc parallel loop
#pragma omp target teams distribute parallel for map(grid [first:2] [0:width])
  for (int j = 0; j < width; j++) grid[first + 1][j] *= 2;
}

static void add_inside(int* cells, int* others, int count, int offloads) {
#pragma acc data copy(cells [2:count - 4], others [0:2]) if (offloads)
#pragma omp target data map(cells [2:count - 4], others [0:2]) if (offloads)
  {
#pragma acc parallel loop present(cells) if (offloads)
#pragma omp target teams distribute parallel for if (target : offloads)
    for (int i = 2; i < count - 2; i++) cells[i] += i;
    cells = others;
#pragma acc serial if (offloads)
#pragma omp target if (offloads)
    cells[1] += 1;
  }
}

int main(void) {
  int cells[8] = {0};
  int others[2] = {0};
  add_inside(cells, others, 8, 1);
  add_inside(cells, others, 8, 0);
  CHECK(cells[1] == 0 && cells[5] == 10 && others[1] == 2);

  int fixed[3][4] = {0};
  mark(fixed);
  CHECK(fixed[2][2] == 1);

  volatile int width = 5;
  int grid[6][width];
  for (int i = 0; i < 6; i++)
    for (int j = 0; j < width; j++) grid[i][j] = 10;
  number_rows(width, grid, 1);
#pragma acc serial copy(grid [4:1] [1:2])
#pragma omp target map(grid [4:1] [1:2])
  grid[4][2] = 7;
  CHECK(grid[0][4] == 10 && grid[1][0] == 11 && grid[2][4] == 12 && grid[3][0] == 10);
  CHECK(grid[4][1] == 10 && grid[4][2] == 7);

  double_rows(width, grid, 3);
#pragma acc data copy(grid [4:2] [0:width])
#pragma acc serial
#pragma omp target map(grid [4:2] [0:width])
  grid[5][0] = grid[4][2];
  CHECK(grid[5][0] == 14);
}
