// SPDX-License-Identifier: GPL-3.0-or-later
// The argument names a bug.  A comment with that name marks the line of its finding.
#include <omp.h>
#include <openacc.h>
#include <stdlib.h>
#include <string.h>

enum { n = 1000 };
double a[n], b[n];

static void past_the_end(void) {
  double* p = a;
#pragma acc enter data copyin(p[:n])
#pragma acc parallel loop present(p[:n]) copyout(b)
  for (int i = 0; i < n; i++) b[i] = p[i + 1];  // past-the-end
}

static void unmapped(void) {
  struct {
    double* values;
  } vector = {a};
#pragma acc parallel loop copy(vector)
  for (int i = 0; i < n; i++) vector.values[i] = i;  // unmapped
}

static void freed(void) {
  double* p = acc_malloc(sizeof a);
  acc_free(p);
#pragma acc parallel loop deviceptr(p)
  for (int i = 0; i < n; i++) p[i] = i;  // freed
}

static void misaligned(void) {
  int* p = (int*)((char*)acc_malloc(sizeof a) + 2);
#pragma acc parallel loop deviceptr(p)
  for (int i = 0; i < n; i++) p[i] = i;  // misaligned
}

static void unwritten(void) {
#pragma acc parallel loop create(a) copyout(b)
  for (int i = 0; i < n; i++) b[i] = 2 * a[i];  // unwritten
}

static void unwritten_private(void) {
  int table[64] = {0};
#pragma acc parallel loop gang private(table) copyout(b)
  for (int i = 0; i < 10; i++) {
#pragma acc loop vector
    for (int j = 0; j < 63; j++) table[j] = j;
#pragma acc loop vector
    for (int j = 0; j < 64; j++) b[64 * i + j] = table[63 - j];  // unwritten-private
  }
}

static void no_reduction(void) {
  double sum = 0;
#pragma omp target teams distribute parallel for map(tofrom : sum)
  for (int i = 0; i < n; i++) sum += a[i];  // no-reduction
  b[0] = sum;
}

static void no_atomic(void) {
  int bins[n / 2] = {0};
#pragma acc parallel loop copy(bins)
  for (int i = 0; i < n; i++) bins[i % (n / 2)]++;  // no-atomic
}

static void dependence(void) {
#pragma acc parallel loop copy(a, b)
  for (int i = 1; i < n; i++) {
    b[i] = a[i - 1];  // dependence-read
    a[i] = -i;        // dependence-write
  }
}

static void barrier(void) {
  int passed = 0;
#pragma omp target parallel num_threads(64) map(passed)
  {
    for (int seen = omp_get_thread_num() < 40; !seen;) {
#pragma omp atomic read
      seen = passed;  // barrier
    }
#pragma omp barrier
#pragma omp atomic write
    passed = 1;
  }
}

// Threads may all store the same value, and copy a struct with a member that nothing wrote.
static void none(void) {
  static struct { long used, unused; } from[n], to[n];
#pragma acc data create(from) copyout(to)
  {
#pragma acc parallel loop
    for (int i = 0; i < n; i++) from[i].used = i;
#pragma acc parallel loop
    for (int i = 0; i < n; i++) to[i] = from[i];
  }
  int found = 0;
#pragma acc parallel loop copy(found)
  for (int i = 0; i < n; i++) {
    if (a[i] > 10) found = 1;
  }
  if (!found || to[7].used != 7) abort();
}

int main(int argc, char** argv) {
  static const struct {
    const char* name;
    void (*run)(void);
  } bugs[] = {{"past-the-end", past_the_end},
              {"unmapped", unmapped},
              {"freed", freed},
              {"misaligned", misaligned},
              {"unwritten", unwritten},
              {"unwritten-private", unwritten_private},
              {"no-reduction", no_reduction},
              {"no-atomic", no_atomic},
              {"dependence", dependence},
              {"barrier", barrier},
              {"none", none}};
  for (int i = 0; i < n; i++) a[i] = i + 1;
  for (size_t i = 0; argc == 2 && i < sizeof bugs / sizeof *bugs; i++) {
    if (strcmp(argv[1], bugs[i].name) == 0) bugs[i].run();
  }
}
