// SPDX-License-Identifier: GPL-3.0-or-later
// A sine and a cosine that are computed together have the bits that they have apart.
// { dg-options "-lm" }
#include <math.h>

#include "check.h"

enum { n = 200 };
static double x[n], together[n][4], apart[n][4];

int main(void) {
  for (int i = 0; i < n; i++) x[i] = pow(-1.37, i - 60);
#pragma acc parallel loop copyin(x) copyout(together)
  for (int i = 0; i < n; i++) {
    together[i][0] = sin(x[i]);
    together[i][1] = cos(x[i]);
    together[i][2] = sinf((float)x[i]);
    together[i][3] = cosf((float)x[i]);
  }
#pragma acc parallel loop collapse(2) copyin(x) copyout(apart)
  for (int i = 0; i < n; i++)
    for (int k = 0; k < 2; k++) {
      apart[i][k] = k == 0 ? sin(x[i]) : cos(x[i]);
      apart[i][2 + k] = k == 0 ? sinf((float)x[i]) : cosf((float)x[i]);
    }
  for (int i = 0; i < n; i++) {
    for (int k = 0; k < 4; k++) CHECK(together[i][k] == apart[i][k]);
    CHECK(fabs(together[i][0] - sin(x[i])) < 1e-15 && fabs(together[i][1] - cos(x[i])) < 1e-15);
  }
}
