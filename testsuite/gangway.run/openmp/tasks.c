// SPDX-License-Identifier: GPL-3.0-or-later
// Explicit tasks on the device: dependences, groups, loops, reductions and events.
#include <assert.h>
#include <omp.h>

#include "check.h"

enum { members = 35 };

#pragma omp declare target
static int fibonacci(int n) {
  if (n < 2) return n;
  int first;
  int second;
#pragma omp task shared(first) final(n < 5)
  first = fibonacci(n - 1);
#pragma omp task shared(second) if (n % 3 != 0)
  second = fibonacci(n - 2);
#pragma omp taskwait
  return first + second;
}

static void wait_for(const int* flag) {
  for (int seen = 0; !seen;) {
#pragma omp atomic read
    seen = *flag;
  }
}
#pragma omp end declare target

static void test_trees(void) {
#pragma omp target
  {
    assert(fibonacci(7) == 13 && !omp_in_final());
#pragma omp parallel num_threads(members)
#pragma omp single
    {
      assert(fibonacci(11) == 89);
#pragma omp task final(1)
#pragma omp task
      assert(omp_in_final());
    }
  }
}

// Each of the two waits for the other, so they must run at the same time.
static void test_concurrency(void) {
  int arrived[2] = {0};
#pragma omp target parallel num_threads(members) map(arrived)
#pragma omp single
  for (int i = 0; i < 2; i++) {
#pragma omp task
    {
#pragma omp atomic write
      arrived[i] = 1;
      wait_for(&arrived[1 - i]);
    }
  }
  CHECK(arrived[0] && arrived[1]);
}

static unsigned chained(int on_device) {
  unsigned cells[4] = {1, 2, 3, 4};
#pragma omp target parallel num_threads(on_device ? members : 1) map(cells) if (target : on_device)
#pragma omp single
  {
    omp_depend_t first;
#pragma omp depobj(first) depend(inout : cells[0])
    for (int i = 0; i < 300; i++) {
#pragma omp task depend(in : cells[i % 3]) depend(inout : cells[(i + 1) % 4])
      cells[(i + 1) % 4] = cells[(i + 1) % 4] * 3 + cells[i % 3];
      if (i % 50 != 0) continue;
#pragma omp task depend(depobj : first) depend(mutexinoutset : cells[3]) if (i != 100)
      cells[0] ^= cells[3]++;
    }
#pragma omp taskwait depend(in : cells[0], cells[1], cells[2])
    cells[0] += cells[1] + cells[2];
  }
  return cells[0];
}

static void test_loops(unsigned long long top) {
  int visits[200] = {0};
  long sum = 0;
  int last = 0;
#pragma omp target parallel num_threads(members) map(visits, sum, last)
#pragma omp single
  {
    int tasks = 0;
    int is_first = 1;
#pragma omp taskloop grainsize(strict : 64) firstprivate(is_first) shared(tasks)
    for (int i = 199; i >= 0; i--) {
      assert(is_first == ((199 - i) % 64 == 0));
#pragma omp atomic
      tasks += is_first;
      is_first = 0;
      visits[i]++;
    }
    assert(tasks == 4);
#pragma omp taskloop num_tasks(7) reduction(+ : sum) lastprivate(last)
    for (unsigned long long i = top - 400; i < top; i += 2) {
      last = (int)(top - i);
      sum += ++visits[last / 2 - 1];
    }
#pragma omp taskloop reduction(+ : sum)
    for (unsigned long long i = top; i < top - 9; i++) sum++;
#pragma omp taskloop nogroup grainsize(9)
    for (int i = 0; i < 200; i++) visits[i]++;
  }
  for (int i = 0; i < 200; i++) CHECK(visits[i] == 3);
  CHECK(sum == 400 && last == 2);
}

static void test_reductions(void) {
  int grouped[3] = {0};
  int by_region = 0;
  int by_loop = 0;
#pragma omp target map(grouped, by_region, by_loop)
#pragma omp parallel num_threads(members) reduction(task, + : by_region)
  {
#pragma omp task in_reduction(+ : by_region)
    by_region += 2;
#pragma omp for reduction(task, + : by_loop) schedule(dynamic)
    for (int i = 0; i < 60; i++) {
#pragma omp task in_reduction(+ : by_loop)
      by_loop += i;
    }
#pragma omp single
#pragma omp taskgroup task_reduction(+ : grouped [1:2])
    for (int i = 0; i < 40; i++) {
#pragma omp task in_reduction(+ : grouped [1:2])
      {
        grouped[1]++;
#pragma omp task in_reduction(+ : grouped [1:2])
        grouped[2] += i;
      }
    }
  }
  CHECK(by_region == 2 * members && by_loop == 1770);
  CHECK(grouped[0] == 0 && grouped[1] == 40 && grouped[2] == 780);
}

static void test_events(int threads) {
#pragma omp target parallel num_threads(threads)
  {
    omp_event_handle_t event;
    int stage = 0;
#pragma omp task detach(event) depend(out : stage)
    {}
#pragma omp task depend(inout : stage) shared(stage)
    stage *= 10;
#pragma omp taskyield
    stage = 4;
    omp_fulfill_event(event);
#pragma omp taskwait
    assert(stage == 40);
  }
}

int main(void) {
  test_trees();
  test_concurrency();
  CHECK(chained(1) == chained(0));
  test_loops(~0ULL);
  test_reductions();
  test_events(1);
  test_events(members);
}
