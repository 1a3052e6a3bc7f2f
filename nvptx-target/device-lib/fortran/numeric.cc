// SPDX-License-Identifier: GPL-3.0-or-later WITH GCC-exception-3.1
// The scalar operations that gfortran does not expand in line.
#include <math.h>

#include <cstdint>

#include "nvptx-target/device-lib/libc/complex.h"

#pragma omp declare target

namespace {

using gangway::Complex;
using std::int32_t;
using std::int64_t;

template <typename T>
T by_squaring(T base, std::uint64_t exponent) {
  T result{1};
  for (;; base = base * base) {
    if (exponent % 2 != 0) result = result * base;
    if ((exponent /= 2) == 0) return result;
  }
}

std::uint64_t magnitude(int64_t n) { return n < 0 ? -static_cast<std::uint64_t>(n) : n; }

template <typename T>
T power(T base, int64_t exponent) {
  return by_squaring(exponent < 0 ? T{1} / base : base, magnitude(exponent));
}

// The last square may overflow, so it is unsigned.
template <typename Unsigned, typename T>
T integer_power(T base, int64_t exponent) {
  if (exponent < 0 && base != 1 && base != -1) return 0;
  return static_cast<T>(by_squaring(static_cast<Unsigned>(base), magnitude(exponent)));
}

// Rotates the lowest `size` bits.
template <typename Unsigned>
Unsigned rotate_field(Unsigned value, int shift, int size) {
  if (shift < 0) shift += size;
  if (shift == 0 || shift == size) return value;
  const Unsigned mask = ~Unsigned{0} >> (8 * sizeof(Unsigned) - size);
  const Unsigned field = value & mask;
  return (value & ~mask) | ((field << shift | field >> (size - shift)) & mask);
}

// exp(x * x) * erfc(x).  Before erfc underflows, the asymptotic series is exact enough.
double scaled_erfc(double x) {
  constexpr double asymptotic = 10;
  constexpr int terms = 16;
  if (x < asymptotic) return exp(x * x) * erfc(x) * (1 + __builtin_fma(x, x, -x * x));
  double sum = 1;
  for (int k = terms; k > 0; k--) sum = 1 - sum * (2 * k - 1) / (2 * x * x);
  return sum * M_2_SQRTPI / 2 / x;
}

}  // namespace

#define DEFINE_POWERS(KIND, Exponent)                                                              \
  int32_t _gfortran_pow_i4_##KIND(int32_t x, Exponent n) { return integer_power<uint32_t>(x, n); } \
  int64_t _gfortran_pow_i8_##KIND(int64_t x, Exponent n) { return integer_power<uint64_t>(x, n); } \
  __int128 _gfortran_pow_i16_##KIND(__int128 x, Exponent n) {                                      \
    return integer_power<unsigned __int128>(x, n);                                                 \
  }                                                                                                \
  Complex<float> _gfortran_pow_c4_##KIND(Complex<float> x, Exponent n) { return power(x, n); }     \
  Complex<double> _gfortran_pow_c8_##KIND(Complex<double> x, Exponent n) { return power(x, n); }

extern "C" {

DEFINE_POWERS(i4, int32_t)
DEFINE_POWERS(i8, int64_t)
float _gfortran_pow_r4_i8(float x, int64_t n) { return power(x, n); }
double _gfortran_pow_r8_i8(double x, int64_t n) { return power(x, n); }

uint32_t _gfortran_ishftc4(uint32_t x, int shift, int size) { return rotate_field(x, shift, size); }
uint64_t _gfortran_ishftc8(uint64_t x, int shift, int size) { return rotate_field(x, shift, size); }

float _gfortran_erfc_scaled_r4(float x) { return static_cast<float>(scaled_erfc(x)); }
double _gfortran_erfc_scaled_r8(double x) { return scaled_erfc(x); }

}  // extern "C"

#pragma omp end declare target
