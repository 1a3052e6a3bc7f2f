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

// Sizes that are a power of two leave libgomp no padding.
static void into_neighbour(void) {
  static double x[4096], y[4096], z[4096];
#pragma acc data copyin(x, y) copyout(z)
#pragma acc parallel loop
  for (int i = 0; i < 4096; i++) z[i] = x[i] + y[i + 1];  // into-neighbour
}

static void before_the_start(void) {
  struct {
    double *in, *out;
  } pair = {a, b};
#pragma omp target teams distribute parallel for map(pair, pair.in[:n], pair.out[:n])
  for (int i = 0; i < n; i++) pair.out[i - 1] = pair.in[i];  // before-the-start
}

static void private_overrun(void) {
#pragma acc parallel loop copy(a)
  for (int i = 0; i < n; i++) {
    double window[100], weights[100];
    for (int j = 0; j < 100; j++) window[j] = weights[j] = a[i] + j;
    a[i] = window[i % 101] * weights[i % 100];  // private-overrun
  }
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

// libgomp would upload these three in one piece.
static void unwritten_between(void) {
  int x[8] = {0}, y[8] = {0}, z[8] = {0};
#pragma acc parallel loop copy(x) create(y) copyin(z)
  for (int i = 0; i < 8; i++) x[i] += y[i] * z[i];  // unwritten-between
}

int counter;
#pragma omp declare target(counter)

static void declared(void) {
#pragma omp target teams distribute parallel for
  for (int i = 0; i < n; i++) counter += i;  // declared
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

// Threads may all store the same value, copy a struct with a member that nothing wrote, and change
// part of a word.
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
  static struct { unsigned low : 3, high : 9; } fields[n];
  char count[3] = {0};
#pragma acc parallel loop copyout(fields) copy(count)
  for (int i = 0; i < 100; i++) {
    fields[i].low = i;
#pragma acc atomic
    count[0]++;
    if (i == 50) count[1] = 1;
  }
  if (count[0] != 100 || fields[9].low != 1 || !found || to[7].used != 7) abort();
}

int main(int argc, char** argv) {
  static const struct {
    const char* name;
    void (*run)(void);
  } bugs[] = {{"past-the-end", past_the_end},
              {"into-neighbour", into_neighbour},
              {"before-the-start", before_the_start},
              {"private-overrun", private_overrun},
              {"unwritten-between", unwritten_between},
              {"declared", declared},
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
