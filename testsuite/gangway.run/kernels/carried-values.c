// SPDX-License-Identifier: GPL-3.0-or-later
// Variables that pass from one iteration to the next, and yet leave every loop parallel.
// { dg-option-sets "-O0" "-O2" }
// { dg-options "-fopt-info-omp" }
// { dg-final { scan-messages-not {stays sequential} } }
// { dg-final { scan-messages-times {parallel, with a reduction} 3 } }
#include <stdbool.h>
#include <string.h>

#include "check.h"

enum { side = 40, area = side * side };
static struct { double a[area], b[area], c[area], results[7]; } data, expected;

static void run(int on, int n, double limit) {
  double *a = data.a, *b = data.b, *c = data.c;
  for (int i = 0; i < area; i++) a[i] = i * 37 % 101, b[i] = c[i] = 0;
  int changed = 7, count = 3, nested = 0;
  bool is_small = true;
  double mark = -1;
  float sum = 1;
#pragma acc enter data copyin(data) if (on)
#pragma acc kernels if (on)
  {
    for (int i = 0; i < n; i++)
      for (int j = 0; j < n; j++) {
        if (a[i * n + j] > limit) changed = 1;
        if (a[j * n + i] > limit + 1) is_small = false;
        if (i % 3 == 0) {
          if (a[j] > limit) nested = 1;
        } else if (a[i] > limit) {
          nested = 1;
        }
        if (a[j] > limit) {
          b[i * n + j] = 1;
          if (i > j) mark = limit;
        }
      }
    for (int i = 0; i < n * n; i++) sum += a[i] * 2;
    for (int i = 0; i < n; i++)
      for (int j = 1; j < n; j++) c[count++] = a[j * n + i];
    double* to = b;
    for (const double* from = a; from < a + n; from += 3) *to++ += *from;
    for (const double* from = a + 1; from <= a + n; from += 2) *to++ += *from;
    for (const double* from = a; from != a + n; from++) *to++ += *from;
    data.results[0] = to - b;
  }
#pragma acc parallel if (on)
  {
    int found = 2;
#pragma acc loop gang
    for (int i = 0; i < n; i++) {
      found = i;
#pragma acc loop auto
      for (int j = 0; j < n; j++)
        if (a[i * n + j] > limit) found = -1;
      c[i] += found;
    }
  }
#pragma acc exit data copyout(data) if (on)
  const double all[] = {changed, count, is_small, mark, sum, nested};
  memcpy(data.results + 1, all, sizeof all);
}

int main(void) {
  const int sizes[] = {0, 1, side - 1, side};
  for (int s = 0; s < 4; s++)
    for (int limit = 98; limit <= 100; limit++) {
      run(0, sizes[s], limit);
      expected = data;
      run(1, sizes[s], limit);
      CHECK(!memcmp(&expected, &data, sizeof data));
    }
}
