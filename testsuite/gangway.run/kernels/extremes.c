// SPDX-License-Identifier: GPL-3.0-or-later
// Each way to write a maximum or minimum gives the host's result, NaNs or not.  Only the last nest
// has to run in order for that.
// { dg-options "-fopt-info-omp -lm" }
// { dg-final { scan-messages-times {stays sequential} 2 } }
// { dg-final { scan-messages {stays sequential: a NaN or a -0} } }
#include <math.h>
#include <string.h>

#include "check.h"

#define MAX(a, b) ((a) > (b) ? (a) : (b))

enum { side = 30, scalars = 8 };
static double d[side][side], work[side][side];

static void reduce(int on, int n, double start, double* results) {
  double takes = start, holds = start, ignores = start, mixed = start, *rows = results + scalars;
  double before_write = start, after_write = start, between_writes = start;
  float least = start;
  for (int j = 0; j < 2 * side; j++) rows[j] = start;
#pragma acc kernels if (on) copyin(d) create(work) copy(rows[:2 * side])
  {
    for (int i = 0; i < n; i++)
      for (int j = 0; j < n; j++) {
        const double x = work[i][j] = d[i][j];
        takes = MAX(takes, x);
        if (x > holds) holds = x;
        ignores = fmax(ignores, x);
        mixed = fmax(mixed, x);
        if (x / 2 > mixed) mixed = x / 2;
        least = least < (float)x ? least : (float)x;
      }
    for (int i = 0; i < n; i++)
      for (int j = 0; j < n; j++) rows[j] = MAX(rows[j], d[i][j]);
    for (int i = 0; i < n; i++) {
      double row = start;
      for (int j = 0; j < n; j++) {
        before_write = MAX(before_write, work[i][j]);
        row = MAX(row, -work[i][j]);
        work[i][j] += j;
      }
      rows[side + i] = row;
    }
    for (int i = 0; i < n; i++) {
      for (int j = 0; j < n; j++) work[i][j] -= i;
      for (int j = 0; j < n; j++) after_write = MAX(after_write, work[i][j]);
    }
    for (int i = 0; i < n; i++)
      for (int j = 1; j < n; j++) {
        between_writes = MAX(between_writes, work[i][j]);
        work[i][j] = work[i][j / 2];
      }
  }
  const double all[scalars] = {takes, holds,        ignores,     mixed,
                               least, before_write, after_write, between_writes};
  memcpy(results, all, sizeof all);
}

static void compare(int n) {
  const double starts[] = {0, -1e9, NAN};
  for (int s = 0; s < 3; s++) {
    double host[scalars + 2 * side], device[scalars + 2 * side];
    reduce(0, n, starts[s], host);
    reduce(1, n, starts[s], device);
    for (int i = 0; i < scalars + 2 * side; i++)
      CHECK(isnan(host[i]) ? isnan(device[i]) : host[i] == device[i]);
  }
}

static void fill(double offset) {
  for (int i = 0; i < side; i++)
    for (int j = 0; j < side; j++) d[i][j] = (i * side + j) * 37 % 101 + offset;
}

int main(void) {
  fill(-200);
  compare(side);
  compare(0);
  fill(-50);
  compare(side);
  d[3][4] = d[side - 1][side - 3] = NAN;
  compare(side);
  d[side - 1][side - 1] = NAN;
  compare(side);
  fill(NAN);
  compare(side);
}
