// SPDX-License-Identifier: GPL-3.0-or-later
// Routines of every level, in another file, under vectors of several lengths, and on the host.
// { dg-option-sets "-O0" "-O2" }
// { dg-additional-sources "inputs/routines.c" }
#include <openacc.h>

#include "check.h"

#pragma acc routine vector
int row_sum(int row, int columns);
#pragma acc routine worker
int block_sum(int first, int rows, int columns);
#pragma acc routine gang
void all_blocks(int* totals, int blocks, int rows, int columns);

#pragma acc routine seq nohost
static int only_on_device(void) { return acc_on_device(acc_device_not_host); }

// Small enough for GCC to inline into main.
#pragma acc routine vector
static inline void scale(int* values, int count, int factor) {
#pragma acc loop
  for (int i = 0; i < count; i++) values[i] *= factor;
}

static int cube_without_directive(int x) { return x * x * x; }

enum { blocks = 5, rows = 7, columns = 150 };

int main(void) {
  int totals[blocks], expected[blocks] = {0};
  for (int i = 0; i < blocks * rows; i++)
    for (int j = 0; j < columns; j++) expected[i / rows] += i * i + j;

#pragma acc parallel num_gangs(3) num_workers(4) vector_length(32) copyout(totals)
  all_blocks(totals, blocks, rows, columns);
  for (int b = 0; b < blocks; b++) CHECK(totals[b] == expected[b]);

#pragma acc parallel loop gang num_workers(2) vector_length(128) copy(totals)
  for (int b = 0; b < blocks; b++) totals[b] += block_sum(b * rows, rows, columns);
  for (int b = 0; b < blocks; b++) CHECK(totals[b] == 2 * expected[b]);

#pragma acc serial copy(totals)
  {
    scale(totals, blocks, 3);
    totals[0] = row_sum(2, 3) + cube_without_directive(10);
  }
  CHECK(totals[0] == 1015 && totals[1] == 6 * expected[1]);

#ifdef __OPTIMIZE__  // Otherwise the host's half of the region keeps the call.
  int on_device = 0;
#pragma acc serial copy(on_device)
  on_device = acc_on_device(acc_device_not_host) && only_on_device();
  CHECK(on_device);
#endif

  all_blocks(totals, blocks, rows, columns);
  scale(totals, blocks, 2);
  for (int b = 0; b < blocks; b++) CHECK(totals[b] == 2 * expected[b]);
}
