// SPDX-License-Identifier: GPL-3.0-or-later
// Each way to write a maximum or minimum is parallel, and ends with a NaN if the host does.
// { dg-options "-fopt-info-omp -lm" }
// { dg-final { scan-messages-not {stays sequential} } }
#include <math.h>

#include "check.h"

enum { side = 30, ways = 5 };
static double d[side][side];

static void reduce(int on, int n, double start, double* results) {
  double takes = start, holds = start, ignores = start, rows[side];
  float least = start;
  for (int j = 0; j < side; j++) rows[j] = start;
#pragma acc kernels if (on) copyin(d)
  {
    for (int i = 0; i < n; i++)
      for (int j = 0; j < n; j++) {
        const double x = d[i][j];
        takes = takes > x ? takes : x;
        if (x > holds) holds = x;
        ignores = fmax(ignores, x);
        least = least < (float)x ? least : (float)x;
      }
    for (int i = 0; i < n; i++)
      for (int j = 0; j < n; j++) rows[j] = rows[j] > d[i][j] ? rows[j] : d[i][j];
  }
  const double all[ways] = {takes, holds, ignores, least, rows[side - 1]};
  for (int i = 0; i < ways; i++) results[i] = all[i];
}

static void compare(int n) {
  const double starts[] = {0, -1e9, NAN};
  for (int s = 0; s < 3; s++) {
    double host[ways], device[ways];
    reduce(0, n, starts[s], host);
    reduce(1, n, starts[s], device);
    for (int i = 0; i < ways; i++) CHECK(isnan(host[i]) ? isnan(device[i]) : host[i] == device[i]);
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
  d[side - 1][side - 1] = NAN;
  compare(side);
  fill(NAN);
  compare(side);
}
