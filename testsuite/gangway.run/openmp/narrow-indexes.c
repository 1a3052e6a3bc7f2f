// SPDX-License-Identifier: GPL-3.0-or-later
// GCC's expansion of a worksharing loop must not count the device's threads in a narrow index.
// { dg-option-sets "-O0" "-O2" }
#include <limits.h>

#include "check.h"

#pragma omp declare target
static int count(int* visits, signed char bytes, short shorts) {
  int last = 0;
#pragma omp parallel num_threads(160)
  {
#pragma omp for simd
    for (signed char i = 0; i < bytes; i += 3) visits[i]++;
#pragma omp for schedule(static) lastprivate(last)
    for (signed char i = 0; i < bytes; i++) visits[last = i]++;
#pragma omp for schedule(static, 2)
    for (unsigned char i = 0; i < (unsigned char)(2 * bytes); i++) visits[i]++;
#pragma omp for
    for (short i = 0; i < shorts; i++) visits[i]++;
  }
  return last;
}

// A chunk for each thread would pass the index's maximum, after the last iteration.
static long near_the_end(unsigned end, int chunk) {
  long sum = 0;
#pragma omp parallel num_threads(160) reduction(+ : sum)
  {
#pragma omp for schedule(static, chunk)
    for (unsigned i = end - 1000; i < end; i++) sum++;
#pragma omp for schedule(static, chunk) collapse(2)
    for (int i = 10; i > 0; i--)
      for (unsigned char j = 250; j != 4; j++) sum += j < 4 ? i : 0;
#pragma omp for collapse(2)
    for (signed char i = 0; i < 10; i++)
      for (signed char j = 0; j < i; j++) sum += 10000;
  }
  return sum;
}

static void visit(int* place) {
#pragma omp critical
  ++*place;
}
#pragma omp end declare target

// The callee alone makes these need OpenMP's threads.
static void among_teams(void) {
  static int visits[200];
  signed char i = 0;
  unsigned short j = 0;
#pragma omp target teams distribute num_teams(130) lastprivate(i) map(visits, i)
  for (i = 0; i < 100; i++) visit(&visits[i]);
  CHECK(i == 100);
#pragma omp target teams distribute parallel for simd dist_schedule(static, 1 << 14) num_teams(5) \
    lastprivate(j) map(visits, j)
  for (j = 199; j > 1; j -= 2) visit(&visits[j]);
  CHECK(j == 1);
  for (int k = 0; k < 200; k++) CHECK(visits[k] == (k < 100) + (k > 1 && k % 2));
}

int main(void) {
  static int visits[SHRT_MAX];
  int last = 0;
#pragma omp target map(visits, last)
  last = count(visits, 120, SHRT_MAX);
  CHECK(last == 119);
  long sum = 0;
#pragma omp target map(sum)
  sum = near_the_end(UINT_MAX, 1 << 27);
  CHECK(sum == 1000 + 4 * 55 + 450000);
  among_teams();
  for (int i = 0; i < SHRT_MAX; i++)
    CHECK(visits[i] == 1 + (i < 240) + (i < 120) + (i < 120 && i % 3 == 0));
}
