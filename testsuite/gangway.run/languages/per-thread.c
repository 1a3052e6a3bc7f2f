// SPDX-License-Identifier: GPL-3.0-or-later
// Every thread has its own stack for recursion, large and variable arrays, and its own heap blocks.
// { dg-option-sets "-O0 -fopenacc" "-O2 -fopenmp" }
#include "check.h"

enum { count = 96, large = 8192 };

// Each level keeps an array alive across the next.
static long descend(int depth, const int* above) {
  const int here[8] = {above[0] + 1, [7] = depth};
  return depth == 0 ? here[0] : descend(depth - 1, here) + here[7 * (depth & 1)];
}

static long work(int i) {
  int table[large];
  for (int k = 0; k < large; k++) table[k] = k ^ i;
  int row[i * i + 1];  // up to 36 KB
  int* block = malloc((i + 1) * sizeof *block);
  for (int k = 0; k <= i; k++) block[k] = row[k] = table[k * 83];
  const long result = descend(i % 20, &row[i / 2]) + block[i / 3];
  free(block);
  return result;
}

int main(void) {
  long results[count];
#ifdef _OPENACC
#pragma acc parallel loop copyout(results)
#else
#pragma omp target teams distribute parallel for map(from : results)
#endif
  for (int i = 0; i < count; i++) results[i] = work(i);
  for (int i = 0; i < count; i++) CHECK(results[i] == work(i));
}
