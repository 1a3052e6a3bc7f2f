// SPDX-License-Identifier: GPL-3.0-or-later
// Constructs that a region in another file cannot see when it is compiled.
#include <omp.h>

#pragma omp declare target

double parallel_sum(const double* values, int count) {
  double sum = 0;
#pragma omp parallel for reduction(+ : sum)
  for (int i = 0; i < count; i++) sum += values[i];
  return sum;
}

void orphaned_loop(int* counts, int count) {
#pragma omp for
  for (int i = 0; i < count; i++) counts[i]++;
}

int thread_number(void) { return omp_get_thread_num(); }

int plain_square(int n) { return n * n; }

#pragma omp end declare target
