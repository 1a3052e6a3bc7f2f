// SPDX-License-Identifier: GPL-3.0-or-later
// `target nowait` returns before its kernel ends, and keeps to `depend`.
#include <omp.h>

#include "check.h"

static void returns_at_once(void) {
  int gate = 0, passed = 0;
#pragma omp target data map(to : gate)
  {
#pragma omp target nowait map(from : passed) map(alloc : gate)
    for (passed = 0; !passed;) {
#pragma omp atomic read
      passed = gate;
    }
    gate = 1;
#pragma omp target update to(gate)
#pragma omp taskwait
  }
  CHECK(passed == 1);
}

// All the tasks map `weights`, which the first to start uploads.
static void chains(void) {
  enum { count = 40, n = 100 };
  int a[count][n] = {{0}};
  int weights[2] = {2, 1};
  for (int round = 0; round < 3; round++)
    for (int k = 0; k < count; k++) {
      int* row = a[k];
#pragma omp target teams distribute parallel for nowait depend(inout                     \
                                                               : a[k][0]) map(to         \
                                                                              : weights) \
    map(tofrom                                                                           \
        : row [0:n])
      for (int i = 0; i < n; i++) row[i] = row[i] * weights[0] + weights[1] * (round + k);
    }
#pragma omp taskwait
  for (int k = 0; k < count; k++) CHECK(a[k][n - 1] == 7 * k + 4);
}

int main(void) {
  returns_at_once();
  chains();
#pragma omp parallel num_threads(3)
#pragma omp single
  chains();
}
