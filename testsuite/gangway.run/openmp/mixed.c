// SPDX-License-Identifier: GPL-3.0-or-later
// Library calls in kernels that have no team, and OpenACC routines in kernels that have one.
// { dg-options "-fopenacc -fopenmp" }
#include <omp.h>
#include <openacc.h>

#include "check.h"

#pragma omp declare target
int visits;

__attribute__((noinline)) static void visit(int weight) {
  int* copy = omp_alloc(sizeof weight, omp_default_mem_alloc);
  *copy = weight;
#pragma omp critical
  visits += *copy;
  omp_free(copy, omp_default_mem_alloc);
#pragma omp taskwait
}
#pragma omp end declare target

#pragma acc routine vector
static int triangle(int count) {
  int sum = 0;
#pragma acc loop vector reduction(+ : sum)
  for (int i = 0; i < count; i++) sum += i;
  return sum;
}

int main(void) {
#pragma omp target teams distribute
  for (int i = 0; i < 5; i++) {
    visit(1000);
#pragma omp parallel for
    for (int j = 0; j < 40; j++) visit(1);
  }
#pragma omp target update from(visits)
  CHECK(visits == 5200);

  int sums[8];
#pragma omp target parallel num_threads(8) map(from : sums)
  sums[omp_get_thread_num()] = triangle(100 + omp_get_thread_num());
  for (int i = 0; i < 8; i++) CHECK(sums[i] == (100 + i) * (99 + i) / 2);

  // OpenMP has opened the device.
  int is_on_device = 0;
#pragma acc serial copyout(is_on_device)
  is_on_device = acc_on_device(acc_device_nvidia);
  CHECK(is_on_device);
}
