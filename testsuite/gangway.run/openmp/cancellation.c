// SPDX-License-Identifier: GPL-3.0-or-later
// `cancel` acts just when the host's OMP_CANCELLATION says so.
// { dg-environments "OMP_CANCELLATION=true" "OMP_CANCELLATION=false" }
#include <assert.h>
#include <omp.h>

#include "check.h"

enum { members = 40, trips = 4000 };

int main(void) {
  const int is_on = omp_get_cancellation();
  int iterations = 0;
  int afterwards = 0;
  int past_barrier = 0;
  int tasks = 0;
#pragma omp target map(iterations, afterwards, past_barrier, tasks)
  {
    assert(omp_get_cancellation() == is_on);
#pragma omp parallel num_threads(members)
    {
#pragma omp for schedule(dynamic)
      for (int i = 0; i < trips; i++) {
#pragma omp atomic
        iterations++;
#pragma omp cancel for if (i >= 10)
      }
#pragma omp for schedule(dynamic, 3)
      for (int i = 0; i < 100; i++) {
#pragma omp cancellation point for
#pragma omp atomic
        afterwards++;
#pragma omp cancel for if (i < 0)
      }
#pragma omp cancel parallel if (omp_get_thread_num() == 3)
#pragma omp barrier
#pragma omp atomic
      past_barrier++;
    }
#pragma omp parallel num_threads(members)
#pragma omp single
#pragma omp taskgroup
    for (int i = 0; i < 20; i++) {
#pragma omp task if (0)
      {
#pragma omp atomic
        tasks++;
#pragma omp cancel taskgroup if (i == 4)
      }
    }
  }
  CHECK(is_on ? iterations <= 10 + members : iterations == trips);
  CHECK(past_barrier == (is_on ? 0 : members));
  CHECK(afterwards == 100 && tasks == (is_on ? 5 : 20));
}
