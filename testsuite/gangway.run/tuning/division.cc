// SPDX-License-Identifier: GPL-3.0-or-later
// Divisions and square roots that share their steps are still rounded as IEEE 754 asks, for
// ordinary operands and for extreme ones.
// { dg-final { scan-ptx {rcp\.approx\.ftz\.f32} } }
// { dg-final { scan-ptx {rcp\.approx\.ftz\.f64} } }
// { dg-final { scan-ptx {rsqrt\.approx} } }
#include <cmath>
#include <cstdint>
#include <limits>
#include <vector>

#include "check.h"

#ifndef N
#define N 100000
#endif

std::uint64_t next_bits() {
  static std::uint64_t state = 1;
  state = state * 6364136223846793005U + 1442695040888963407U;
  return state ^ state >> 29;
}

// Most have moderate exponents, and some a significand within a few bits of either end.
template <class Real>
Real next_number() {
  using Limits = std::numeric_limits<Real>;
  const Real specials[] = {0, Limits::infinity(), Limits::quiet_NaN(), Limits::denorm_min()};
  const std::uint64_t choice = next_bits();
  const Real sign = choice >> 63 ? -1 : 1;
  const Real step = Real(choice >> 8 & 3) * Limits::epsilon();
  const int range = choice % 64 == 1 ? Limits::max_exponent + 20 : Limits::max_exponent * 3 / 8;
  if (choice % 64 == 0) return sign * specials[choice >> 8 & 3];
  const Real significand = choice % 8 == 2   ? 1 + step
                           : choice % 8 == 3 ? 2 - step
                                             : 1 + Real(std::ldexp(next_bits() >> 11, -53));
  return sign * std::ldexp(significand, int(next_bits() % (2 * range)) - range);
}

constexpr int forms = 6;

#pragma acc routine seq
template <class Real>
inline void compute(Real a, Real b, Real invariant, Real* out) {
  constexpr Real all_ones = 2 - std::numeric_limits<Real>::epsilon();
  out[0] = a / b;
  out[N] = 1 / b;
  out[2 * N] = a / invariant;
  out[3 * N] = b / invariant;
  out[4 * N] = a / -3;
  out[5 * N] = b / all_ones;
}

template <class Real>
void check(Real invariant) {
  std::vector<Real> storage((2 + forms) * N);
  Real *a = storage.data(), *b = a + N, *results = b + N;
  for (int i = 0; i < N; i++) {
    b[i] = next_number<Real>();
    // Such a quotient is close to a representable number.
    a[i] = i % 4 ? next_number<Real>() : b[i] * next_number<Real>();
  }
#pragma acc parallel loop copyin(a [0:N], b [0:N]) copyout(results [0:forms * N])
  for (int i = 0; i < N; i++) compute(a[i], b[i], invariant, results + i);
  std::vector<Real> expected(forms * N);
  for (int i = 0; i < N; i++) compute(a[i], b[i], invariant, &expected[i]);
  for (int i = 0; i < forms * N; i++)
    CHECK(std::isnan(expected[i])
              ? std::isnan(results[i])
              : results[i] == expected[i] && std::signbit(results[i]) == std::signbit(expected[i]));
}

void check_roots() {
  static float a[N], root[N];
  for (float& value : a) value = next_bits() % 64 ? std::abs(next_number<float>()) : -1;
#pragma acc parallel loop copyin(a) copyout(root)
  for (int i = 0; i < N; i++) root[i] = std::sqrt(a[i]);
  for (int i = 0; i < N; i++) CHECK(a[i] >= 0 ? root[i] == std::sqrt(a[i]) : std::isnan(root[i]));
}

int main() {
  check(0.1F);
  check(-0.7);
  check_roots();
}
