// SPDX-License-Identifier: GPL-3.0-or-later
// `pow` with a small constant exponent needs no call, is within a unit in the last place of the
// host's, and treats zeros, infinities and negative bases as C asks.
// { dg-final { scan-ptx-not {accurate_pow} } }
#include <cmath>
#include <limits>

#include "check.h"

constexpr int n = 4000;

template <class Real, int halves>
void check(const Real* x) {
  Real y[n];
#pragma acc parallel loop copyin(x [0:n]) copyout(y)
  for (int i = 0; i < n; i++) y[i] = std::pow(x[i], Real(halves) / 2);
  const volatile Real exponent = Real(halves) / 2;
  for (int i = 0; i < n; i++) {
    const Real expected = std::pow(x[i], exponent);
    if (std::isnan(expected)) {
      CHECK(std::isnan(y[i]));
      continue;
    }
    CHECK(std::signbit(y[i]) == std::signbit(expected));
    if (std::abs(expected) < std::numeric_limits<Real>::min())
      CHECK(std::abs(y[i] - expected) <= 16 * std::numeric_limits<Real>::denorm_min());
    else
      CHECK(y[i] == expected ||
            (std::isfinite(x[i]) && std::nextafter(y[i], expected) == expected));
  }
}

template <class Real, int... halves>
void check_all() {
  using Limits = std::numeric_limits<Real>;
  Real x[n] = {0, 1, Limits::infinity(), Limits::quiet_NaN(), Limits::max(), Limits::denorm_min()};
  for (int i = 6; i < n / 2; i++)
    x[i] = std::ldexp(Real(1.5 + std::sin(i) / 2), i % (i % 2 ? Limits::max_exponent * 2 : 16) -
                                                       (i % 2 ? Limits::max_exponent + 9 : 8));
  for (int i = 0; i < n / 2; i++) x[n / 2 + i] = -x[i];
  (check<Real, halves>(x), ...);
}

int main() {
  check_all<double, 1, -1, 3, -3, 6, -4, 24, -14, 31>();
  check_all<float, -1, 3, -5, 10, -12>();
}
