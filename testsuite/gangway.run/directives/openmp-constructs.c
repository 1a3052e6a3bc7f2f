// SPDX-License-Identifier: GPL-3.0-or-later
// OpenMP constructs and clauses that become gang, worker and vector loops.
// { dg-option-sets "-O0" "-O2" }
// { dg-final { scan-ptx-not {GOMP_} } }
#include <omp.h>

#include "check.h"

enum { n = 130, m = 9 };
static int a[n], grid[m][n];

static void last_values(int count) {
  int i, j, last = -1, both = 5, linear = 7, pair[2] = {0, 0};
#pragma omp target teams distribute parallel for simd collapse(2) lastprivate(last, pair)
  for (i = 0; i < m; i += 2)
    for (j = count; j > 0; j -= 3) last = pair[0] = pair[1] = 1000 * i + j;
  CHECK(last == 8001 && pair[1] == 8001 && i == 10 && j == -2);

#pragma omp target parallel for firstprivate(both) lastprivate(both, i) linear(linear : 3) map(a)
  for (i = 0; i < count; i++) {
    a[i] = linear + both;
    linear += 3;
    if (i == count - 1) both *= 2;
  }
  CHECK(both == 10 && i == n && linear == 7 + 3 * n);
  for (i = 0; i < n; i++) CHECK(a[i] == 12 + 3 * i);
}

static void separate_constructs(void) {
  int scratch[n], offset = 2;
#pragma omp target map(from : grid)
#pragma omp teams num_teams(4) thread_limit(64) private(scratch) firstprivate(offset)
  {
    offset *= 50;
#pragma omp distribute dist_schedule(static, 2)
    for (int i = 0; i < m; i++) {
#pragma omp parallel
      {
        const int row = i + offset;
        int digits[3];
#pragma omp for schedule(dynamic, 4)
        for (int j = 0; j < n; j++) {
          for (int d = 0; d < 3; d++) digits[d] = j + d;
          scratch[j] = row + digits[j % 3] - j % 3;
        }
#pragma omp for simd schedule(guided) nowait
        for (int j = 0; j < n; j++) grid[i][j] = scratch[n - 1 - j];
      }
    }
  }
  for (int i = 0; i < m; i++)
    for (int j = 0; j < n; j++) CHECK(grid[i][j] == 100 + i + n - 1 - j);
}

static void time_loop(void) {
  int steps = 0, initial = 1;
#pragma omp target map(steps, initial, a)
  {
    initial = omp_is_initial_device();
#pragma omp simd
    for (int i = 0; i < n; i++) a[i] = i;
    for (int remaining = 1; remaining != 0; steps++) {
      remaining = 0;
#pragma omp parallel for reduction(+ : remaining)
      for (int i = 0; i < n; i++) remaining += a[i] /= 2;
    }
  }
  CHECK(steps == 8 && !initial);
}

static void one_thread_between_loops(void) {
  int sum = 0, mean = 0, visits = 0;
#pragma omp target parallel map(a, sum, mean, visits) num_threads(8)
  for (int round = 0; round < 2; round++) {
#pragma omp for reduction(+ : sum) nowait
    for (int i = 0; i < n; i++) sum += a[i] = 2 * i;
#pragma omp barrier
#pragma omp master
    visits++;
#pragma omp single
    mean = sum / n, sum = 0;
#pragma omp for
    for (int i = 0; i < n; i++) a[i] -= mean;
  }
  CHECK(visits == 2 && a[0] == 1 - n && a[n - 1] == n - 1);
}

static void loop_construct(void) {
#pragma omp target teams loop map(from : grid)
  for (int i = 0; i < m; i++) {
    int sum = 0;
#pragma omp loop reduction(+ : sum)
    for (int j = 0; j < n; j++) sum += i;
#pragma omp loop bind(thread)
    for (int j = 0; j < n; j++) grid[i][j] = sum + j;
  }
#pragma omp target parallel loop collapse(2) map(grid)
  for (int i = 0; i < m; i++)
    for (int j = 0; j < n; j++) grid[i][j] -= j;
  for (int i = 0; i < m; i++)
    for (int j = 0; j < n; j++) CHECK(grid[i][j] == n * i);
}

// These loops have dependences, which their clauses keep in order.
static void in_order(void) {
#pragma omp target map(a)
  {
    a[0] = a[1] = 1;
#pragma omp simd safelen(2)
    for (int i = 2; i < n; i++) a[i] = a[i - 2] + 1;
#pragma omp parallel for num_threads(1)
    for (int i = 1; i < n; i++) a[i] += a[i - 1];
  }
  CHECK(a[n - 1] == 65 * 66);
}

int main(void) {
  last_values(n);
  separate_constructs();
  time_loop();
  one_thread_between_loops();
  loop_construct();
  in_order();
}
