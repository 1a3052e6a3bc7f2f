// SPDX-License-Identifier: GPL-3.0-or-later
// Divisions and square roots that share their steps are still rounded as IEEE 754 asks, for
// ordinary operands and for extreme ones.
// { dg-final { scan-ptx {rcp\.approx} } }
// { dg-final { scan-ptx {rsqrt\.approx} } }
#include <math.h>
#include <stdint.h>
#include <string.h>

#include "check.h"

#ifndef N
#define N 300000
#endif
static float a[N], b[N], quotient[N], root[N];

// One in 64 has any bits at all; the others have moderate exponents.
static float next_number(void) {
  static uint64_t state = 1;
  state = state * 6364136223846793005U + 1442695040888963407U;
  uint32_t bits = state >> 32;
  if (state >> 20 & 63) bits = (bits & 0x007fffff) | (80 + (bits >> 23) % 95) << 23;
  float number;
  memcpy(&number, &bits, sizeof number);
  return number;
}

static int same(float x, float y) { return isnan(x) ? isnan(y) : memcmp(&x, &y, sizeof x) == 0; }

int main(void) {
  for (int i = 0; i < N; i++) a[i] = next_number(), b[i] = i % 2 ? next_number() : -next_number();
  a[0] = 0, a[1] = -0.0F, b[2] = 0, a[3] = INFINITY, b[4] = NAN;
#pragma acc parallel loop copyin(a, b) copyout(quotient, root)
  for (int i = 0; i < N; i++) {
    quotient[i] = a[i] / b[i];
    root[i] = sqrtf(a[i]);
  }
  for (int i = 0; i < N; i++) CHECK(same(quotient[i], a[i] / b[i]) && same(root[i], sqrtf(a[i])));
}
