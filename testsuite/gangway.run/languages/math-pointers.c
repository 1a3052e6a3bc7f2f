// SPDX-License-Identifier: GPL-3.0-or-later
// A pointer may name a function of the math library.
// { dg-options "-lm" }
#include <math.h>

#include "check.h"

#pragma omp declare target
static double (*const table[])(double) = {sin, exp, sqrt};
#pragma omp end declare target

int main(void) {
  double out[3];
  float narrow[3];
#pragma omp target teams distribute parallel for map(from : out, narrow)
  for (int i = 0; i < 3; i++) {
    out[i] = table[i](2 * i * (i - 1));
    float (*volatile choice)(float, float) = i % 2 ? fminf : fmaxf;
    narrow[i] = choice(1, 2);
  }
  CHECK(out[0] == 0 && out[1] == 1 && out[2] == 2 && narrow[0] == 2 && narrow[1] == 1);
}
