// SPDX-License-Identifier: GPL-3.0-or-later
// `teams` and `parallel` on the OpenMP library, their routines, and the variables that they share.
// { dg-option-sets "-O0" "-O2" }
// { dg-additional-sources "inputs/orphans.c" }
#include <assert.h>
#include <omp.h>
#include <string.h>

#include "check.h"

#pragma omp declare target
double parallel_sum(const double* values, int count);
void orphaned_loop(int* counts, int count);
int thread_number(void);

// Each call has a variable that the members of its region write.
static int members_at_each_depth(int depth) {
  int members = 0;
  const int deeper = depth == 0 ? 0 : members_at_each_depth(depth - 1);
#pragma omp parallel num_threads(5)
#pragma omp atomic
  members++;
  return members + deeper;
}
#pragma omp end declare target

static void test_callees(void) {
  enum { rows = 50, columns = 300 };
  static double matrix[rows][columns];
  double sums[rows];
  for (int i = 0; i < rows * columns; i++) matrix[i / columns][i % columns] = i % 7;
#pragma omp target teams distribute map(to : matrix) map(from : sums)
  for (int row = 0; row < rows; row++) sums[row] = parallel_sum(matrix[row], columns);
  for (int row = 0; row < rows; row++) CHECK(sums[row] == parallel_sum(matrix[row], columns));

  int counts[100] = {0};
  int highest = 0;
#pragma omp target parallel num_threads(7) map(counts)
  orphaned_loop(counts, 100);
#pragma omp target parallel for reduction(max : highest) num_threads(40)
  for (int i = 0; i < 400; i++) highest = thread_number() > highest ? thread_number() : highest;
  for (int i = 0; i < 100; i++) CHECK(counts[i] == 1);
  CHECK(highest == 39);
}

static void test_sizes(int teams, int threads) {
  int seen = 0;
#pragma omp target teams num_teams(teams) thread_limit(threads) map(seen)
#pragma omp parallel
  {
    assert(omp_get_num_teams() == teams && omp_get_num_threads() == threads);
    assert(omp_get_thread_limit() == threads && omp_in_parallel() == (threads > 1));
#pragma omp barrier
#pragma omp atomic
    seen += omp_get_team_num() * threads + omp_get_thread_num() + 1;
  }
  CHECK(seen == teams * threads * (teams * threads + 1) / 2);
}

// Members that ran one after another would never get past each other.
static void test_concurrency(void) {
  int baton = 0;
#pragma omp target parallel num_threads(70) map(baton)
  {
    const int own = omp_get_num_threads() - 1 - omp_get_thread_num();
    for (int seen = -1; seen != own;) {
#pragma omp atomic read
      seen = baton;
    }
#pragma omp atomic
    baton++;
  }
  CHECK(baton == 70);
}

static void test_team_variables(int length) {
  int wrong = 0;
#pragma omp target teams num_teams(3) thread_limit(48) reduction(+ : wrong)
  {
    int small[48];
    int large[20000];
#pragma omp parallel reduction(+ : wrong)
    {
      const int own = omp_get_thread_num();
      const int other = (own + 17) % omp_get_num_threads();
      small[own] = large[own * 400] = own + omp_get_team_num();
#pragma omp barrier
      wrong += small[other] != other + omp_get_team_num() || large[other * 400] != small[other];
    }
  }
  CHECK(wrong == 0);

#pragma omp target
  {
    int* published[33];
#pragma omp parallel num_threads(33)
    {
      int own = omp_get_thread_num();
      published[own] = &own;
#pragma omp barrier
      assert(*published[32 - own] == 32 - own);
#pragma omp barrier
    }
  }

#pragma omp target
  {
    for (int round = 1; round <= 3; round++) {
      int sized[length * round];
#pragma omp parallel num_threads(9)
      {
        long own[length * round * round];
        own[length - 1] = round;
#pragma omp for
        for (int i = 0; i < length * round; i++) sized[i] = i + (int)own[length - 1];
      }
      for (int i = 0; i < length * round; i++) assert(sized[i] == i + round);
    }
    assert(members_at_each_depth(3) == 20);
  }
}

static void test_nesting_and_controls(void) {
#pragma omp target
  {
    assert(omp_get_level() == 0 && !omp_in_parallel() && omp_get_num_threads() == 1);
    assert(omp_get_num_teams() == 1 && omp_get_max_threads() > 1 && omp_get_num_procs() > 1);
    omp_set_num_threads(6);
    omp_set_dynamic(1);
    omp_set_schedule(omp_sched_guided, 3);
#pragma omp parallel
    {
      const int own = omp_get_thread_num();
      assert(omp_get_num_threads() == 6 && omp_get_dynamic() && omp_get_active_level() == 1);
      omp_set_num_threads(own + 1);
#pragma omp parallel
      {
        assert(omp_get_level() == 2 && omp_get_active_level() == 1 && omp_in_parallel());
        assert(omp_get_num_threads() == 1 && omp_get_thread_num() == 0);
        assert(omp_get_max_threads() == own + 1 && omp_get_ancestor_thread_num(1) == own);
        assert(omp_get_team_size(1) == 6 && omp_get_team_size(2) == 1);
        assert(omp_get_team_size(3) == -1 && omp_get_ancestor_thread_num(-1) == -1);
        assert(members_at_each_depth(0) == 1);
#pragma omp barrier
      }
      assert(omp_get_level() == 1 && omp_get_thread_num() == own);
    }
    omp_sched_t kind;
    int chunk;
    omp_get_schedule(&kind, &chunk);
    assert(kind == omp_sched_guided && chunk == 3 && omp_get_max_threads() == 6);
#pragma omp parallel if (chunk > 3)
    assert(omp_get_num_threads() == 1 && omp_get_level() == 1 && !omp_in_parallel());
    omp_set_max_active_levels(0);
#pragma omp parallel
    assert(omp_get_num_threads() == 1 && omp_get_max_active_levels() == 0);
  }
}

// The variable has the same address on every member's stack.
static void test_nested_reduction(void) {
  double sums[64];
#pragma omp target parallel num_threads(64) map(from : sums)
  {
    const int own = omp_get_thread_num();
    double sum = 0;
#pragma omp parallel for reduction(+ : sum)
    for (int i = 0; i < 10; i++) sum += own;
    sums[own] = sum;
  }
  for (int i = 0; i < 64; i++) CHECK(sums[i] == 10 * i);
}

static void test_device_routines(void) {
  const int devices = omp_get_num_devices();
  const int device = omp_get_default_device();
#pragma omp target
  {
    assert(!omp_is_initial_device() && omp_get_device_num() == device);
    assert(omp_get_num_devices() == devices && omp_get_initial_device() == devices);
    assert(omp_get_proc_bind() == omp_proc_bind_false && omp_get_place_num() == -1);
    const double start = omp_get_wtime();
    while (omp_get_wtime() < start + omp_get_wtick()) {
    }
    char text[40];
    omp_set_affinity_format("%%%0.3n/%{num_threads}|%3L|%.3a");
    assert(omp_get_affinity_format(text, 4) == 31 && strcmp(text, "%%%") == 0);
#pragma omp parallel num_threads(13)
#pragma omp masked filter(12)
    assert(omp_capture_affinity(text, sizeof text, NULL) == 15);
    assert(strcmp(text, "%012/13|1  |  0") == 0);
  }
}

static void test_device_controls(void) {
  int teams = 0, threads = 0;
#pragma omp target
  omp_set_num_teams(3), omp_set_teams_thread_limit(5);
#pragma omp target teams reduction(+ : teams, threads)
  {
    teams += omp_get_num_teams() == 3;
#pragma omp parallel reduction(+ : threads)
    threads += omp_get_num_threads() == 5;
  }
  CHECK(teams == 3 && threads == 15);
}

int main(void) {
  test_callees();
  test_sizes(1, 1);
  test_sizes(5, 33);
  test_sizes(2, 1024);
  test_concurrency();
  test_team_variables(300);
  test_nesting_and_controls();
  test_nested_reduction();
  test_device_routines();
  test_device_controls();
}
