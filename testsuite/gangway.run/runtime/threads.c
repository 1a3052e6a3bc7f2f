// SPDX-License-Identifier: GPL-3.0-or-later
// 100,000 launches and maps from 8 host threads give right results, and leave memory flat.
// { dg-options "-fopenacc -fopenmp" }
// { dg-set-target-env-var GANGWAY_TRACE 0 }
// { dg-no-launch }
// { dg-no-check "the checker holds on to freed memory" }
#include <malloc.h>
#include <omp.h>
#include <openacc.h>
#include <pthread.h>

#include "check.h"

enum { thread_count = 8, waves = 5, rounds = 100000 / thread_count / waves / 4 };

// Every thread maps this, so one often finds it present through another's launch.
static int shared[2] = {3, 4};

static void* work(void* argument) {
  const int queue = (int)(long)argument;
  int a[40] = {0}, queued = 0;
  for (int round = 0; round < rounds; round++) {
    const int n = 1 + round % 40;
    int sum = round, on_host = 1;
#pragma acc parallel loop reduction(+ : sum) copyin(shared)
    for (int i = 0; i < n; i++) sum += shared[0];
    CHECK(sum == round + 3 * n);
#pragma omp target teams distribute parallel for map(from : a [0:n]) map(to : shared)
    for (int i = 0; i < n; i++) a[i] = round + shared[1];
    CHECK(a[n - 1] == round + 4);
#pragma omp target map(from : on_host)
    on_host = omp_is_initial_device();
    CHECK(!on_host);
#pragma acc serial copy(queued) async(queue)
    queued++;
  }
  acc_wait(queue);
  CHECK(queued == rounds);
  return NULL;
}

static size_t host_bytes(void) { return mallinfo2().uordblks + mallinfo2().hblkhd; }

static size_t free_device_bytes(void) {
  return acc_get_property(0, acc_device_nvidia, acc_property_free_memory);
}

int main(void) {
  acc_init(acc_device_nvidia);
  size_t host = 0, device = 0;
  for (int wave = 0; wave < waves; wave++) {
    pthread_t threads[thread_count];
    for (long t = 0; t < thread_count; t++) pthread_create(&threads[t], NULL, work, (void*)t);
    for (int t = 0; t < thread_count; t++) pthread_join(threads[t], NULL);
    if (wave == 0) host = host_bytes(), device = free_device_bytes();
  }
  // A leak of 16 bytes a launch, or one block, would exceed these.
  CHECK(host_bytes() < host + (1 << 20));
  CHECK(free_device_bytes() + (8 << 20) > device);
}
