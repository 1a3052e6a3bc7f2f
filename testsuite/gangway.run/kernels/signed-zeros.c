// SPDX-License-Identifier: GPL-3.0-or-later
// Of +0 and -0, a maximum or minimum that is written with a comparison keeps the one that the
// sequential loop does, and no loop has to run in order for that.
// { dg-options "-fopt-info-omp" }
// { dg-final { scan-messages-not {stays sequential} } }
// { dg-final { scan-messages {parallel, with a reduction} } }
#include <math.h>
#include <string.h>

#include "check.h"

enum { rows = 9, columns = 1100, scalars = 10 };
static double d[rows][columns], work[rows][columns];

// No element of `d` is positive.
static void reduce(int on, int step, double start, double* results) {
  double first = start, last = start, taking_first = start, taking_last = start, mixed = start;
  double ragged = start, downward = -1, overwritten = -start, unsigned_least = -start;
  double uncounted = start, *by_column = results + scalars;
  float narrow = -start;
  for (int j = 0; j < columns; j++) by_column[j] = start;
#pragma acc kernels if (on) copyin(d, work) copy(by_column[:columns])
  {
    for (int i = 0; i < rows; i++)
      for (int j = 0; j < columns; j++) {
        const double x = d[i][j];
        if (x > first) first = x;
        if (x >= last) last = x;
        taking_first = taking_first >= x ? taking_first : x;
        taking_last = taking_last > x ? taking_last : x;
        if (x > mixed) mixed = x;
        if (d[i][j / 2] >= mixed) mixed = d[i][j / 2];
        if ((float)-x < narrow) narrow = (float)-x;
        if (fabs(x) <= unsigned_least) unsigned_least = fabs(x);
      }
    for (int i = 0; i < rows; i++) {
      for (int j = 0; j < i * 100; j++)
        if (d[i][j] >= ragged) ragged = d[i][j];
      for (int j = i; j < columns - i; j += 3)
        if (d[rows - 1 - i][j] >= ragged) ragged = d[rows - 1 - i][j];
    }
    for (int i = rows - 1; i >= 0; i -= 2)
      for (int j = columns - 1; j >= 0; j--)
        if (d[i][j] > downward) downward = d[i][j];
    for (int i = 0; i < rows; i++)
      for (int j = 0; j < columns; j++) {
        work[i][j] *= -2;
        if (work[i][j] < overwritten) overwritten = work[i][j];
      }
    for (int i = 0; i < rows; i++)
      for (int j = 0; j < columns; j++)
        if (d[i][j] >= by_column[j]) by_column[j] = d[i][j];
    for (int j = 0; j < columns; j++)
      for (int i = 0; i < rows && d[i][j] > -9; i += step)
        if (d[i][j] > uncounted) uncounted = d[i][j];
  }
  const double all[scalars] = {first,  last,     taking_first, taking_last,    mixed,
                               ragged, downward, overwritten,  unsigned_least, uncounted};
  memcpy(results, all, sizeof all);
  by_column[columns] = narrow;
}

int main(void) {
  unsigned random = 1;
  for (int round = 0; round < 12; round++) {
    for (int i = 0; i < rows; i++)
      for (int j = 0; j < columns; j++) {
        random = random * 1664525 + 1013904223;
        const int choice = (int)(random >> 16) % (round % 2 ? 8 : 1000);
        d[i][j] = choice > 1 ? -choice : choice ? 0.0 : -0.0;
      }
    const double starts[] = {-5, 0.0, -0.0};
    double results[2][scalars + columns + 1];
    for (int on = 0; on < 2; on++) {
      memcpy(work, d, sizeof d);
      reduce(on, 2, starts[round % 3], results[on]);
    }
    for (int i = 0; i <= scalars + columns; i++)
      CHECK(!memcmp(&results[0][i], &results[1][i], sizeof(double)));
  }
}
