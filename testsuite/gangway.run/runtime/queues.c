// SPDX-License-Identifier: GPL-3.0-or-later
// OpenACC's queues keep their order, overlap, and keep alive the memory that their work needs.
// { dg-environments "" "GANGWAY_TRANSFER_THREADS=3 GANGWAY_POOL_SIZE=0" }
#include <openacc.h>
#include <string.h>

#include "check.h"

static int gate;

// Holds a queue until `open_gate`, which can only work if the two really run side by side.
static void close_gate(int queue) {
  gate = 0;
#pragma acc update device(gate)
#pragma acc serial present(gate) async(queue)
  for (int open = 0; !open;) {
#pragma acc atomic read
    open = gate;
  }
}

static void open_gate(void) {
  gate = 1;
#pragma acc update device(gate) async(99)
}

static void add(int* a, int n, int amount, int queue) {
#pragma acc parallel loop copy(a [0:n]) async(queue)
  for (int i = 0; i < n; i++) a[i] += amount;
}

static int* numbers(int n) {
  int* a = malloc(n * sizeof *a);
  for (int i = 0; i < n; i++) a[i] = i;
  return a;
}

static void check_and_free(int* a, int n, int amount) {
  for (int i = 0; i < n; i++) CHECK(a[i] == i + amount);
  free(a);
}

// Each upload must read what the download before it wrote, on its own queue or another, with
// a wait or without.
static void chain_through_host(int n) {
  int* a = numbers(n);
  add(a, n, 1, acc_async_sync);
  close_gate(1);
  add(a, n, 2, 1);
  add(a, n, 4, 1);
  acc_wait_async(1, 2);
  add(a, n, 8, 2);
  add(a, n, 16, 3);
  CHECK(!acc_async_test(1) && !acc_async_test(2) && a[0] == 1);
  open_gate();
  // libgomp itself reads a synchronous directive's small variables, to copy them together.
  add(a, n, 32, n > 10 ? acc_async_sync : 4);
  acc_wait_all();
  CHECK(acc_async_test_all());
  check_and_free(a, n, 63);
}

static void other_work_goes_on(void) {
  enum { n = 300000 };
  int *a = numbers(n), *b = numbers(n);
  close_gate(1);
#pragma acc enter data copyin(a [0:n]) async(2)
#pragma acc enter data copyin(b [0:n])
  acc_wait(2);
  memset(a, 0, n * sizeof *a);
#pragma acc exit data copyout(a [0:n], b [0:n])
  CHECK(!acc_async_test(1));
  open_gate();
  acc_wait_all();
  check_and_free(a, n, 0);
  check_and_free(b, n, 0);
}

static void copy_numbers(int* to, const int* from, int n, int queue) {
#pragma acc parallel loop present(from [0:n]) copyout(to [0:n]) async(queue)
  for (int i = 0; i < n; i++) to[i] = from[i];
}

static void deleted_memory_waits_for_its_queue(void) {
  enum { n = 1000 };
  int *a = numbers(n), *b = calloc(n, sizeof *b), *zeros = calloc(n, sizeof *zeros);
  acc_copyin(a, n * sizeof *a);
  acc_create(b, n * sizeof *b);
  copy_numbers(b, a, n, acc_async_sync);
  close_gate(1);
  copy_numbers(b, a, n, 1);
  acc_delete_async(a, n * sizeof *a, 1);
  acc_copyin(zeros, n * sizeof *zeros);
  open_gate();
  acc_wait_all();
  acc_copyout(b, n * sizeof *b);
  acc_delete(zeros, n * sizeof *zeros);
  check_and_free(b, n, 0);
  free(a);
  free(zeros);
}

static void firstprivate_is_read_at_once(void) {
  static int large[20000], small[3], sums[2];
  for (int round = 0; round < 2; round++) {
    if (round == 1) close_gate(1);
    large[19999] = 10 + round;
    small[2] = 100;
#pragma acc serial firstprivate(large, small) copyout(sums [round:1]) async(1)
    sums[round] = large[19999] + small[2];
    large[19999] = small[2] = -1;
  }
  open_gate();
  acc_wait_all();
  CHECK(sums[0] == 110 && sums[1] == 111);
}

// `weights` is copied back implicitly, long after this has returned.
__attribute__((noinline)) static void use_local_array(int* a, int n) {
  int weights[64] = {1, 2};
#pragma acc parallel loop copy(a [0:n]) async(1)
  for (int i = 0; i < n; i++) a[i] += weights[0] + weights[1];
}

__attribute__((noinline)) static void wait_in_its_place(void) {
  volatile int mine[512];
  for (int i = 0; i < 512; i++) mine[i] = 7;
  open_gate();
  acc_wait_all();
  for (int i = 0; i < 512; i++) CHECK(mine[i] == 7);
}

static void dead_locals_are_left_alone(void) {
  int* a = numbers(10);
  use_local_array(a, 10);
  acc_wait_all();
  close_gate(1);
  use_local_array(a, 10);
  wait_in_its_place();
  check_and_free(a, 10, 6);
}

static void reduction_on_a_queue(void) {
  long sum = 5;
  for (int round = 0; round < 3; round++) {
#pragma acc parallel loop reduction(+ : sum) async(3)
    for (int i = 0; i < 1000; i++) sum += i;
  }
#pragma acc wait(3)
  CHECK(sum == 5 + 3 * 499500);
}

// GCC maps a variable that is declared in a data region with `copy`, not firstprivate.
static void step_counter_stays_the_hosts(void) {
  int steps[20] = {0};
#pragma acc data copy(steps)
  {
    for (int step = 0; step < 20; step++) {
#pragma acc serial async(step % 2)
      steps[step] = step + 1;
    }
#pragma acc wait
  }
  for (int step = 0; step < 20; step++) CHECK(steps[step] == step + 1);
}

static void data_region_ends_without_wait(void) {
  enum { n = 100000 };
  int* a = numbers(n);
#pragma acc data copy(a [0:n])
  for (int part = 0; part < 40; part++) add(a + part % 4 * (n / 4), n / 4, 1, part % 4);
  check_and_free(a, n, 10);
}

static int flag, has_started, limit;

// The region never writes the flag, so another queue may do so while that runs.
static void untouched_flag_is_not_written_back(void) {
  static int values[500];
  gate = 0;
#pragma acc update device(gate)
#pragma acc data copy(flag) copyin(values, has_started)
  {
#pragma acc kernels present(gate) async(1)
    {
      for (int i = 0; i < 500; i++)
        if (values[i]) flag = 2;
      __atomic_store_n(&has_started, 1, __ATOMIC_RELAXED);
      while (!__atomic_load_n(&gate, __ATOMIC_RELAXED)) continue;
    }
    while (!has_started) {
#pragma acc update self(has_started) async(99)
#pragma acc wait(99)
    }
    flag = 1;
#pragma acc update device(flag) async(99)
    open_gate();
#pragma acc wait
  }
  CHECK(flag == 1);
}

static void scalar_comes_back_in_time(void) {
  int seen = 0;
#pragma acc data copy(seen)
  {
#pragma acc kernels async(1)
    for (int i = 0; i < 100000; i++) limit = limit % 1000 + i % 2 + 1;
#pragma acc kernels async(1)
    seen = limit;
#pragma acc wait(1)
  }
  CHECK(seen == limit && seen != 0);
}

int main(void) {
#pragma acc enter data create(gate)
  // Below and above the sizes at which uploads are copied, and staged; the last is ragged.
  chain_through_host(10);
  chain_through_host(30000);
  chain_through_host(700001);
  other_work_goes_on();
  deleted_memory_waits_for_its_queue();
  firstprivate_is_read_at_once();
  dead_locals_are_left_alone();
  reduction_on_a_queue();
  data_region_ends_without_wait();
  step_counter_stays_the_hosts();
  untouched_flag_is_not_written_back();
  scalar_comes_back_in_time();
}
