// SPDX-License-Identifier: GPL-3.0-or-later
// The dependences of OpenMP 5.1 and 5.2.
// { dg-require-effective-target gcc-13 }
#include "check.h"

enum { n = 200 };

int main(void) {
  int sums[n] = {0}, parts[2] = {0, 0}, total = 0;
#pragma omp target parallel for ordered(1) schedule(static, 1) num_threads(8)
  for (int i = 1; i < n; i++) {
#pragma omp ordered doacross(sink : omp_cur_iteration - 1)
    sums[i] = sums[i - 1] + i;
#pragma omp ordered doacross(source:)
  }
  CHECK(sums[n - 1] == n * (n - 1) / 2);

#pragma omp target parallel map(total) num_threads(4)
#pragma omp single
  {
    for (int i = 0; i < 2; i++) {
#pragma omp task depend(out : parts[i])
      parts[i] = i + 1;
    }
#pragma omp task depend(inout : omp_all_memory)
    total = parts[0] + parts[1];
#pragma omp taskwait depend(in : total) nowait
  }
  CHECK(total == 3);
}
