// SPDX-License-Identifier: GPL-3.0-or-later
// Uses most of the runtime.  With an argument, it marks each kind of launch in the mock's log, and
// counts on the driver to free memory.
#include <openacc.h>
#include <stdio.h>
#include <stdlib.h>

enum { n = 1 << 17 };
static double a[n];
static int marking;

static void mark(const char* what) {
  if (marking) fprintf(stderr, "== %s\n", what);
}

static double launches(void) {
  double sum = 0;
  mark("openacc");
#pragma acc parallel loop present(a)
  for (int i = 0; i < 100; i++) a[i] += 1;
  mark("openmp");
#pragma omp target teams distribute parallel for
  for (int i = 0; i < 100; i++) a[i] += 1;
  mark("reduction");
#pragma acc parallel loop present(a) reduction(+ : sum)
  for (int i = 0; i < 100; i++) sum += a[i];
  mark("async");
#pragma acc parallel loop present(a) async(1)
  for (int i = 0; i < 100; i++) a[i] += 1;
  mark("end");
#pragma acc wait(1) async(2)
#pragma acc update self(a) async(2)
#pragma acc wait
  return sum;
}

static size_t free_memory(void) {
  return acc_get_property(0, acc_device_nvidia, acc_property_free_memory);
}

int main(int argc, char** argv) {
  const size_t memory = free_memory();
  // The second fits only if the pool gives the first back.
  for (int part = 5; part <= 7; part += 2) {
    void* block = acc_malloc(memory / 8 * part);
    if (block == NULL) return 3;
    acc_free(block);
  }
#pragma acc data copy(a)
  {
    // What is freed while a queue may use it comes back with the wait.
    const size_t before = free_memory();
    void* block = acc_malloc(before / 2);
#pragma acc serial async(1)
    a[n - 1] = 1;
    acc_free(block);
#pragma acc wait(1)
    if (argc > 1 && free_memory() < before / 4 * 3) exit(4);
    launches();
    marking = argc > 1;
    const double sum = launches();
#pragma acc serial
    printf("sum %.0f\n", sum);
  }
  acc_shutdown(acc_device_nvidia);
  return a[0] != 6;
}
