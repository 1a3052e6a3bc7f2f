// SPDX-License-Identifier: GPL-3.0-or-later WITH GCC-exception-3.1
// The division and conversions of 128-bit integers, by libgcc's names.  Nothing here may use one of
// those operations itself.
#include <stdint.h>

typedef __int128 Signed;
typedef unsigned __int128 Unsigned;

#pragma omp declare target

static int bit_length(Unsigned n) {
  const uint64_t high = n >> 64;
  if (high) return 128 - __builtin_clzll(high);
  return n ? 64 - __builtin_clzll((uint64_t)n) : 0;
}

static Unsigned magnitude(Signed n) { return n < 0 ? -(Unsigned)n : (Unsigned)n; }

__attribute__((noinline)) Unsigned __udivti3(Unsigned a, Unsigned b) {
  if ((a | b) >> 64 == 0) return (uint64_t)a / (uint64_t)b;
  Unsigned quotient = 0;
  for (int shift = bit_length(a) - bit_length(b); shift >= 0; shift--) {
    const int fits = a >> shift >= b;
    if (fits) a -= b << shift;
    quotient = quotient << 1 | fits;
  }
  return quotient;
}

Unsigned __umodti3(Unsigned a, Unsigned b) { return a - __udivti3(a, b) * b; }

Signed __divti3(Signed a, Signed b) {
  const Unsigned quotient = __udivti3(magnitude(a), magnitude(b));
  return (Signed)((a < 0) != (b < 0) ? -quotient : quotient);
}

Signed __modti3(Signed a, Signed b) { return (Signed)(a - (Unsigned)__divti3(a, b) * b); }

// The leading 64 bits, whose last is set if any that were dropped is, so that rounding them is
// rounding the whole number.  `scale` gets the power of two that they stand for.
static uint64_t leading_bits(Unsigned n, double* scale) {
  const int dropped = bit_length(n) - 64;
  *scale = 1;
  if (dropped <= 0) return (uint64_t)n;
  *scale = 2 * (double)(UINT64_C(1) << (dropped - 1));
  return (uint64_t)(n >> dropped) | (n << (128 - dropped) != 0);
}

double __floatuntidf(Unsigned n) {
  double scale = 1;
  const uint64_t bits = leading_bits(n, &scale);
  return (double)bits * scale;
}

float __floatuntisf(Unsigned n) {
  double scale = 1;
  const uint64_t bits = leading_bits(n, &scale);
  return (float)bits * (float)scale;
}

double __floattidf(Signed n) { return (n < 0 ? -1 : 1) * __floatuntidf(magnitude(n)); }
float __floattisf(Signed n) { return (n < 0 ? -1.0F : 1.0F) * __floatuntisf(magnitude(n)); }

Unsigned __fixunsdfti(double x) {
  const uint64_t high = (uint64_t)(x * 0x1p-64);
  return (Unsigned)high << 64 | (uint64_t)(x - (double)high * 0x1p64);
}

Signed __fixdfti(double x) {
  const Unsigned size = __fixunsdfti(__builtin_fabs(x));
  return (Signed)(x < 0 ? -size : size);
}

Unsigned __fixunssfti(float x) { return __fixunsdfti(x); }
Signed __fixsfti(float x) { return __fixdfti(x); }

#pragma omp end declare target
