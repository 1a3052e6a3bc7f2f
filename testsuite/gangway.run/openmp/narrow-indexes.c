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
#pragma omp end declare target

int main(void) {
  static int visits[SHRT_MAX];
  int last = 0;
#pragma omp target map(visits, last)
  last = count(visits, 120, SHRT_MAX);
  CHECK(last == 119);
  for (int i = 0; i < SHRT_MAX; i++)
    CHECK(visits[i] == 1 + (i < 240) + (i < 120) + (i < 120 && i % 3 == 0));
}
