// SPDX-License-Identifier: GPL-3.0-or-later
// Divisions and square roots of floats start from the hardware's estimates when they are batched.
// For every significand they must still round as IEEE says, which a detour through double does.
// { dg-require-effective-target gpu }
#include <math.h>
#include <stdint.h>

#include "check.h"

static inline float with_bits(uint32_t bits) {
  const union {
    uint32_t bits;
    float number;
  } view = {bits};
  return view.number;
}

// Out of GCC's sight, or it would compute in float after all.
#pragma acc routine seq
__attribute__((noipa)) static double widened(float x) { return x; }

static inline int differ(float a, float b) { return a != b && (a == a || b == b); }

int main(void) {
  long wrong = 0;
#pragma acc parallel loop reduction(+ : wrong)
  for (long i = 0; i < 1L << 31; i++) {
    const uint32_t scrambled = i * 0x9e3779b97f4a7c15U >> 32, exponent = i & 0x7f800000;
    const float x = with_bits(i), y = with_bits(exponent | scrambled >> 9);
    const float all_ones = with_bits(exponent | 0x7fffff);
    const float r0 = sqrtf(x), r1 = sqrtf(y), r2 = sqrtf(all_ones);
    const float q0 = y / x, q1 = x / all_ones, q2 = all_ones / x, q3 = 1 / x;
    wrong += differ(r0, sqrt(widened(x))) + differ(r1, sqrt(widened(y))) +
             differ(r2, sqrt(widened(all_ones))) + differ(q0, y / widened(x)) +
             differ(q1, x / widened(all_ones)) + differ(q2, all_ones / widened(x)) +
             differ(q3, 1 / widened(x));
  }
  printf("%ld wrong\n", wrong);
  CHECK(wrong == 0);
}
