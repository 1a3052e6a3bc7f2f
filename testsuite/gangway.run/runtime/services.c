// SPDX-License-Identifier: GPL-3.0-or-later
// printf, the heap and the device's number, on each of several devices.
// { dg-set-target-env-var GANGWAY_CPU_DEVICES 2 }
// { dg-set-target-env-var GANGWAY_HEAP_SIZE 2M }
// { dg-output {before\n\[-7\|  2a\|18446744073709551615\|x\|%\|1\.50\|2\.5e\+10\]\n} }
// { dg-final { scan-output {\[text\|te\|   tex\|\(null\)\]\nline\n!\nafter\n} } }
// { dg-final { scan-output-times {\.{200} \d+\n} 6000 } }
#include <omp.h>
#include <stdint.h>
#include <string.h>

#include "check.h"

static void formats(const char* nothing) {
  puts("before");
#pragma omp target is_device_ptr(nothing)
  {
    const char unterminated[3] = {'t', 'e', 'x'};
    printf("[%d|%4x|%lu|%c|%%|%.2f|%g]\n", -7, 42, UINT64_MAX, 'x', 1.5f, 2.5e10);
    printf("[%s|%.2s|%*.*s|%s]\n", "text", unterminated, 6, 3, unterminated, nothing);
    puts("line");
    putchar('!');
    putchar('\n');
  }
  puts("after");
}

// More than the log holds at one time.
static void floods(void) {
  char dots[201] = {0};
  memset(dots, '.', 200);
#pragma omp target teams distribute parallel for map(to : dots)
  for (int i = 0; i < 6000; i++) printf("%s %d\n", dots, i);
}

// In all, this takes the heap many times over.
static void allocates(void) {
  int wrong = 0;
#pragma omp target teams distribute parallel for num_teams(4) thread_limit(64) reduction(+ : wrong)
  for (int i = 0; i < 20000; i++) {
    const int n = 1 + i % 50;
    int* a = calloc(n, sizeof *a);
    char* aligned = aligned_alloc(128, 128);
    for (int k = 0; k < n; k++) a[k] += i;
    a = realloc(a, 2 * n * sizeof *a);
    memset(aligned, 1, 128);
    wrong += (uintptr_t)aligned % 128 != 0 || (uintptr_t)a % 16 != 0 || a[0] != i || a[n - 1] != i;
    free(aligned);
    free(a);
  }
  CHECK(wrong == 0);

  void *too_large, *fitting;
#pragma omp target map(from : too_large, fitting)
  too_large = malloc(4 << 20), fitting = malloc(100);
  CHECK(too_large == NULL && fitting != NULL);
}

// One block is in use at a time, but each thread frees into a list of its own.
static void takes_turns(void) {
  int failures = 0;
#pragma omp target parallel for num_threads(64) reduction(+ : failures)
  for (int i = 0; i < 64; i++) {
#pragma omp critical
    {
      void* volatile block = malloc(100 << 10);
      failures += block == NULL;
      free(block);
    }
  }
  void* larger;
#pragma omp target map(from : larger)
  larger = malloc(256 << 10);
  CHECK(failures == 0 && larger != NULL);
}

// Each round fills the heap with blocks of another size, while some of the round before are in use.
static void changes_sizes(void) {
  enum { threads = 96, most = 500 };
  static int* blocks[threads][most];
  int wrong = 0;
#pragma omp target data map(to : blocks)
  for (int bytes = 32, round = 0; round < 8; round++, bytes = bytes * 5 % 4093 + 32) {
    const int count = round == 7 ? 0 : 8000 / bytes;
#pragma omp target teams distribute parallel for num_teams(3) thread_limit(32) reduction(+ : wrong)
    for (int t = 0; t < threads; t++) {
      for (int k = 0; k < most; k++) {
        wrong += blocks[t][k] && *blocks[t][k] != t * most + k;
        free(blocks[t][k]);
        blocks[t][k] = NULL;
      }
      for (int k = 0; k < count; k++) {
        int* block = blocks[t][k] = malloc(bytes);
        wrong += block == NULL;
        if (block) *(int*)memset(block, -1, bytes) = t * most + k;
      }
    }
  }
  void* nearly_all;
#pragma omp target map(from : nearly_all)
  free(nearly_all = malloc(2000 << 10));
  CHECK(wrong == 0 && nearly_all != NULL);
}

int main(int argc, char** argv) {
  formats(argv[argc]);
  floods();
  changes_sizes();
  takes_turns();
  allocates();
  for (int device = 0; device < omp_get_num_devices(); device++) {
    int number = -1;
#pragma omp target device(device) map(from : number)
    number = omp_get_device_num();
    CHECK(number == device);
  }
}
