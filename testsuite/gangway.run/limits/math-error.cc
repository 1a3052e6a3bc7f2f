// SPDX-License-Identifier: GPL-3.0-or-later
// Over all magnitudes and at special values, each math function is within a few units in the last
// place of the host's result in long double.
// { dg-options "-std=c++20 -fopenacc" }
#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdint>
#include <limits>
#include <random>
#include <vector>

#include "check.h"

template <class T>
using Bits = std::conditional_t<sizeof(T) == 4, int32_t, int64_t>;

template <class T>
struct Point {
  T x, y, result;
};

template <class T>
std::vector<Point<T>> points() {
  using Limits = std::numeric_limits<T>;
  std::vector<T> special{0, 0.5, 1, 2, 3, T(M_PI), T(M_PI_2), 1 + Limits::epsilon()};
  special.insert(special.end(), {Limits::denorm_min(), Limits::min(), Limits::max(),
                                 Limits::infinity(), Limits::quiet_NaN()});
  for (T value : std::vector(special)) special.push_back(-value);
  std::vector<Point<T>> all;
  for (T x : special)
    for (T y : special) all.push_back({x, y, 0});

  std::mt19937_64 random;
  const auto any = [&] {
    const T value = std::bit_cast<T>(Bits<T>(random()));
    return std::isnan(value) ? 0 : value;
  };
  const auto up_to = [&](T most) { return T(int64_t(random()) * 0x1p-63 * most); };
  for (int i = 0; i < 400; i++) {
    all.push_back({any(), any(), 0});
    for (T most : {1, 10, 800}) all.push_back({up_to(most), up_to(20), 0});
  }
  return all;
}

// How many numbers lie between the two.  A wrong sign, even of zero, is as bad as can be.
template <class T>
uint64_t distance(T a, T b) {
  if (std::isnan(a) && std::isnan(b)) return 0;
  if (std::isnan(a) || std::isnan(b) || std::signbit(a) != std::signbit(b)) return UINT64_MAX;
  return std::abs(std::bit_cast<Bits<T>>(a) - std::bit_cast<Bits<T>>(b));
}

template <class T, class Function>
bool is_within(uint64_t limit, const char* name, Function function) {
  std::vector<Point<T>> all = points<T>();
  Point<T>* point = all.data();
  const int n = all.size();
#pragma acc parallel loop copy(point[:n])
  for (int i = 0; i < n; i++) point[i].result = Function{}(point[i].x, point[i].y);

  const auto error = [&](const Point<T>& at) {
    return distance(at.result, T(function(static_cast<long double>(at.x), at.y)));
  };
  const Point<T> worst = std::ranges::max(all, {}, error);
  printf("%s, %zu bytes: %lu ulp at %a, %a\n", name, sizeof(T), error(worst), worst.x, worst.y);
  return error(worst) <= limit;
}

#define WITHIN(limit, expression)                                                     \
  do {                                                                                \
    const auto function = [](auto x, [[maybe_unused]] auto y) { return expression; }; \
    wrong += !is_within<float>(limit, #expression, function);                         \
    wrong += !is_within<double>(limit, #expression, function);                        \
  } while (0)

int main() {
  int wrong = 0;
  WITHIN(2, std::sin(x));
  WITHIN(2, std::cos(x));
  WITHIN(4, std::tan(x));
  WITHIN(4, std::asin(x));
  WITHIN(4, std::acos(x));
  WITHIN(2, std::atan(x));
  WITHIN(4, std::atan2(x, y));
  WITHIN(4, std::sinh(x));
  WITHIN(2, std::cosh(x));
  WITHIN(2, std::tanh(x));
  WITHIN(4, std::asinh(x));
  WITHIN(4, std::acosh(x));
  WITHIN(4, std::atanh(x));
  WITHIN(2, std::exp(x));
  WITHIN(2, std::exp2(x));
  WITHIN(2, std::expm1(x));
  WITHIN(2, std::log(x));
  WITHIN(2, std::log2(x));
  WITHIN(2, std::log10(x));
  WITHIN(2, std::log1p(x));
  WITHIN(4, std::pow(x, y));
  WITHIN(2, std::cbrt(x));
  WITHIN(4, std::hypot(x, y));
  WITHIN(2, std::erf(x));
  WITHIN(6, std::erfc(x));
  WITHIN(12, std::tgamma(x));
  // Its zeros below 0 leave no relative accuracy.
  WITHIN(6, std::lgamma(std::fabs(x)));
  CHECK(wrong == 0);
}
