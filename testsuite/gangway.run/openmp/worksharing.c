// SPDX-License-Identifier: GPL-3.0-or-later
// Every schedule, `ordered`, `sections`, `single`, `scope`, `critical` and scans.
#include <assert.h>
#include <limits.h>
#include <omp.h>

#include "check.h"

enum { count = 500, members = 37 };

#define PRAGMA(text) _Pragma(#text)

// Upwards in `int`, then downwards at the top of the widest unsigned type.
#define VISIT(clauses)                                               \
  PRAGMA(omp for clauses nowait)                                     \
  for (int i = -7; i < 3 * count - 7; i += 3) {                      \
    PRAGMA(omp atomic) visits[(i + 7) / 3]++;                        \
  }                                                                  \
  PRAGMA(omp for clauses nowait)                                     \
  for (unsigned long long i = top; i > top - 2ULL * count; i -= 2) { \
    PRAGMA(omp atomic) visits[(top - i) / 2]++;                      \
  }

static void test_schedules(unsigned long long top) {
  int visits[count] = {0};
#pragma omp target map(visits)
  for (omp_sched_t kind = omp_sched_static; kind <= omp_sched_auto; kind++) {
    omp_set_schedule(kind, kind - 1);
#pragma omp parallel num_threads(kind == omp_sched_auto ? 1 : members)
    {
      VISIT(schedule(static))
      VISIT(schedule(static, 4))
      VISIT(schedule(dynamic))
      VISIT(schedule(monotonic : dynamic, 7))
      VISIT(schedule(guided))
      VISIT(schedule(monotonic : guided, 5))
      VISIT(schedule(runtime))
#pragma omp for schedule(dynamic)
      for (unsigned long long i = top; i < top - 5; i++) assert(0);
    }
#pragma omp parallel for schedule(guided, 2)
    for (int i = 0; i < count; i++) visits[i]++;
#pragma omp parallel for schedule(runtime)
    for (int i = count - 1; i >= 0; i--) visits[i]++;
  }
  for (int i = 0; i < count; i++) CHECK(visits[i] == 4 * 16);
}

#define IN_ORDER(clauses)                     \
  PRAGMA(omp for ordered clauses)             \
  for (int i = 0; i < 100; i++) {             \
    if (i % 5 == 1) continue;                 \
    PRAGMA(omp ordered) hash = hash * 31 + i; \
  }

static unsigned ordered_hash(int on_device) {
  unsigned hash = 0;
#pragma omp target parallel num_threads(on_device ? members : 1) map(hash) if (target : on_device)
  {
    IN_ORDER(schedule(static))
    IN_ORDER(schedule(static, 2))
    IN_ORDER(schedule(dynamic, 3))
    IN_ORDER(schedule(guided))
    IN_ORDER(schedule(runtime))
  }
  return hash;
}

#define WAVEFRONT(clauses)                                                \
  PRAGMA(omp for ordered(2) clauses)                                      \
  for (int i = 1; i < 50; i++)                                            \
    for (int j = 1; j < 6; j++) {                                         \
      PRAGMA(omp ordered depend(sink : i - 1, j) depend(sink : i, j - 1)) \
      grid[i][j] += 3 * grid[i - 1][j] + grid[i][j - 1] + 1;              \
      PRAGMA(omp ordered depend(source))                                  \
    }

static unsigned wavefront(int on_device) {
  unsigned grid[50][6] = {{0}};
#pragma omp target parallel num_threads(on_device ? members : 1) map(grid) if (target : on_device)
  {
    WAVEFRONT(schedule(static))
    WAVEFRONT(schedule(dynamic, 2))
  }
  return grid[49][5];
}

static void test_blocks(void) {
  int done[3] = {0};
  int singles = 0;
  int last = 0;
  int critical = 0;
  int named = 0;
  int scoped = 0;
#pragma omp target teams num_teams(1) map(done, singles, last, critical, named, scoped)
  {
#pragma omp parallel num_threads(members)
    {
      for (int round = 0; round < 50; round++) {
#pragma omp single nowait
#pragma omp atomic
        singles++;
#pragma omp sections nowait
        {
#pragma omp atomic
          done[0]++;
#pragma omp section
#pragma omp atomic
          done[1]++;
        }
      }
      int chosen[2] = {-1, -1};
#pragma omp single copyprivate(chosen)
      last = chosen[0] = chosen[1] = omp_get_thread_num();
      assert(chosen[0] == last && chosen[1] == last);
#pragma omp critical
      critical += 2;
#pragma omp critical(name)
      named += 3;
#pragma omp scope reduction(+ : scoped)
      scoped++;
#pragma omp master
      done[2] += scoped;
    }
#pragma omp parallel sections lastprivate(last)
    {
      last = 1;
#pragma omp section
      last = 2;
    }
  }
  CHECK(singles == 50 && done[0] == 50 && done[1] == 50 && done[2] == members);
  CHECK(last == 2 && critical == 2 * members && named == 3 * members);
}

static void test_clauses(void) {
  int prefix[count];
  int sum = 0;
  int found = -1;
  int stepped = 5;
  int triangle = 0;
#pragma omp target map(prefix, sum, found, stepped, triangle)
  {
#pragma omp parallel for reduction(inscan, + : sum) num_threads(members)
    for (int i = 0; i < count; i++) {
      sum += i;
#pragma omp scan inclusive(sum)
      prefix[i] = sum;
    }
#pragma omp parallel num_threads(members)
    {
#pragma omp for lastprivate(conditional : found) linear(stepped : 2) schedule(dynamic)
      for (int i = 0; i < count; i++) {
        assert(stepped == 5 + 2 * i);
        stepped += 2;
        if (i % 97 == 3) found = i;
      }
#pragma omp for collapse(2) reduction(+ : triangle)
      for (int i = 0; i < 30; i++)
        for (int j = 0; j < i; j++) triangle += j;
    }
  }
  for (int i = 0; i < count; i++) CHECK(prefix[i] == i * (i + 1) / 2);
  CHECK(found == 488 && stepped == 5 + 2 * count && triangle == 30 * 29 * 28 / 6);
}

int main(void) {
  test_schedules(ULLONG_MAX - 1);
  CHECK(ordered_hash(1) == ordered_hash(0));
  CHECK(wavefront(1) == wavefront(0));
  test_blocks();
  test_clauses();
}
