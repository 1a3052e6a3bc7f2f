// SPDX-License-Identifier: GPL-3.0-or-later
// Every operation on every pair of awkward values gives the host's bits.
// { dg-options "-std=gnu++20 -fopenacc" }
#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstdint>
#include <limits>
#include <type_traits>
#include <vector>

#include "check.h"

template <class T>
using Limits = std::numeric_limits<T>;

template <class T>
std::vector<T> awkward_values() {
  constexpr T most = Limits<T>::max();
  std::vector<T> values{0, 1, 2, 3, 7, 8, 15, 31, 33, 63, 100, most, T(most / 2), T(most / 2 + 1)};
  if constexpr (std::is_integral_v<T>) {
    // The last two need more than one rounding step to become a float.
    for (uint64_t n : {0xffULL, 0x8000ULL, 0x1000001ULL, 0x80000080ULL, 0x100000000ULL,
                       0x20000000000001ULL, 0x4000004000000001ULL, 0x8000008000000001ULL})
      values.push_back(T(n));
    if constexpr (sizeof(T) == 16)
      values.insert(values.end(), {UINT64_MAX, T(1) << 64, (T(0x20000000000001) << 70) + 1,
                                   (T(0x1000001) << 90) + 1, most / 3});
  } else {
    for (double x : {0.1, 0.5, 1.5, 2.5, 0.49999999999999994, 127.9, 255.5, 65535.9, 8388609.0,
                     2147483647.5, 4294967295.5, 4503599627370497.0, 1e19, 1e-40, 7e-46})
      values.push_back(T(x));
    values.insert(values.end(), {Limits<T>::min(), Limits<T>::denorm_min(), Limits<T>::epsilon(),
                                 Limits<T>::infinity(), Limits<T>::quiet_NaN()});
  }
  for (T value : std::vector(values)) values.push_back(-value);
  return values;
}

struct Results {
  int count = 0;
  std::array<uint64_t, 80> bits{};
  std::array<int, 80> lines{};

  // The hardware chooses a NaN's bits.
  template <class T>
  void keep(int line, T value) {
    lines[count] = line;
    if constexpr (sizeof(T) == 16)
      bits[count++] = uint64_t(value) + uint64_t(value >> 64) * 0x9e3779b97f4a7c15U;
    else if constexpr (std::is_integral_v<T>)
      bits[count++] = value;
    else
      bits[count++] = std::isnan(value) ? 1 : std::bit_cast<uint64_t>(double{value});
  }
};
#define KEEP(value) results.keep(__LINE__, value)
#define KEEP_IF(is_defined, value) KEEP((is_defined) ? (value) : 0)

template <class... To, class T>
void convert(Results& results, T a) {
  const auto fits = [a]<class U>(U) {
    return std::is_integral_v<T> || !std::is_integral_v<U> ||
           (a > Limits<U>::min() - 1.0 && a < Limits<U>::max() + 1.0);
  };
  (KEEP_IF(fits(To{}), To(a)), ...);
}

template <class T>
void integer_operations(Results& results, T a, T b) {
  using Bits = std::make_unsigned_t<T>;
  constexpr int width = 8 * sizeof(T);
  T wrapped = Bits(a) * uint64_t{3} + Bits(b);
  if constexpr (width < 128) {
    KEEP(__builtin_add_overflow(a, b, &wrapped)), KEEP(wrapped);
    KEEP(__builtin_sub_overflow(a, b, &wrapped)), KEEP(wrapped);
    KEEP(__builtin_mul_overflow(a, b, &wrapped)), KEEP(wrapped);
    KEEP(uint64_t(static_cast<unsigned __int128>(a) * b >> width));
  } else {
    KEEP(wrapped), KEEP(Bits(a) - b), KEEP(Bits(a) * b);
  }
  KEEP(T(wrapped >> 1)), KEEP(wrapped < a), KEEP(double(wrapped));
  const bool can_divide = b != 0 && (a != Limits<T>::min() || b != T(-1));
  KEEP_IF(can_divide, T(a / b)), KEEP_IF(can_divide, T(a % b));
  KEEP(T(a / 4)), KEEP(T(a % 4)), KEEP(T(a / 7)), KEEP(T(a % 7)), KEEP(T(a / T(-3)));
  KEEP(T(a / Limits<T>::max())), KEEP(T(a % T(Limits<T>::max() / 2 + 1)));
  const int count = b & (width - 1);
  KEEP(T(a << count)), KEEP(T(a >> count)), KEEP(T(T(a << count) >> count));
  KEEP(std::rotl(Bits(a), count)), KEEP(std::rotr(Bits(a), 3));
  KEEP(std::countl_zero(Bits(a))), KEEP(std::countr_zero(Bits(a))), KEEP(std::popcount(Bits(a)));
  KEEP(T(a & b)), KEEP(T(a | b)), KEEP(T(a ^ ~b));
  KEEP_IF(a != Limits<T>::min(), T(a < 0 ? -a : a));
}

template <class T>
void floating_operations(Results& results, T a, T b) {
  KEEP(a + b), KEEP(a - b), KEEP(a * b), KEEP(a / b), KEEP(-a), KEEP(std::fma(a, b, T(1)));
  KEEP(a + 0), KEEP(0 - a), KEEP(a * 0), KEEP(a / 4), KEEP(a / 3), KEEP(1 / a), KEEP(a - a);
  KEEP(std::sqrt(a)), KEEP(std::fabs(a)), KEEP(std::copysign(a, b)), KEEP(std::fdim(a, b));
  KEEP(std::floor(a)), KEEP(std::ceil(a)), KEEP(std::trunc(a)), KEEP(std::rint(a));
  KEEP(std::round(a)), KEEP(std::fmod(a, b)), KEEP(std::remainder(a, b));
  KEEP(std::nextafter(a, b)), KEEP(std::ldexp(a, -30)), KEEP(std::logb(a));
  KEEP_IF(std::fabs(a) < 1e18, std::lround(a)), KEEP_IF(std::fabs(a) < 1e18, std::lrint(a));
  // The sign of the lesser zero is not specified.
  KEEP_IF(a != b, std::fmin(a, b)), KEEP_IF(a != b, std::fmax(a, b));
  KEEP(std::fpclassify(a)), KEEP(std::signbit(a)), KEEP(std::isfinite(a));
  KEEP(std::isunordered(a, b)), KEEP(std::islessgreater(a, b));
}

template <class T>
void operations(Results& results, T a, T b) {
  KEEP(a == b), KEEP(a != b), KEEP(a < b), KEEP(a >= b), KEEP(!(a > b)), KEEP(bool(a));
  KEEP(std::min(a, b)), KEEP(std::max(a, b));
  convert<int8_t, uint8_t, int16_t, uint16_t, int32_t, uint32_t, int64_t, uint64_t, __int128,
          unsigned __int128, float, double>(results, a);
  if constexpr (std::is_integral_v<T>)
    integer_operations(results, a, b);
  else
    floating_operations(results, a, b);
}

template <class T>
int differences() {
  const std::vector<T> values = awkward_values<T>();
  const int n = values.size();
  std::vector<Results> all(n * n);
  const T* value = values.data();
  Results* device = all.data();
#pragma acc parallel loop copyin(value[:n]) copy(device[:n * n])
  for (int pair = 0; pair < n * n; pair++)
    operations(device[pair], value[pair / n], value[pair % n]);

  int wrong = 0;
  for (int pair = 0; pair < n * n; pair++) {
    Results host;
    operations(host, value[pair / n], value[pair % n]);
    CHECK(host.count == device[pair].count);
    for (int i = 0; i < host.count; i++)
      if (host.bits[i] != device[pair].bits[i] && wrong++ < 10)
        printf("%s, line %d, result %d for %.20Lg and %.20Lg: host %lx, device %lx\n",
               __PRETTY_FUNCTION__, host.lines[i], i, static_cast<long double>(value[pair / n]),
               static_cast<long double>(value[pair % n]), host.bits[i], device[pair].bits[i]);
  }
  return wrong;
}

int main() {
  CHECK(differences<int8_t>() + differences<uint8_t>() + differences<int16_t>() +
            differences<uint16_t>() + differences<int32_t>() + differences<uint32_t>() +
            differences<int64_t>() + differences<uint64_t>() + differences<__int128>() +
            differences<unsigned __int128>() + differences<float>() + differences<double>() ==
        0);
}
