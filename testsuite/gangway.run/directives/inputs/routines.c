// SPDX-License-Identifier: GPL-3.0-or-later
#pragma acc routine seq
int square(int x) { return x * x; }

#pragma acc routine vector
int row_sum(int row, int columns) {
  int sum = 0;
#pragma acc loop vector reduction(+ : sum)
  for (int j = 0; j < columns; j++) sum += square(row) + j;
  return sum;
}

#pragma acc routine worker
int block_sum(int first, int rows, int columns) {
  int sums[16];
#pragma acc loop worker
  for (int i = 0; i < rows; i++) sums[i] = row_sum(first + i, columns);
  int total = 0;
  for (int i = 0; i < rows; i++) total += sums[i];
  return total;
}

#pragma acc routine gang
void all_blocks(int* totals, int blocks, int rows, int columns) {
#pragma acc loop gang
  for (int b = 0; b < blocks; b++) totals[b] = block_sum(b * rows, rows, columns);
}
