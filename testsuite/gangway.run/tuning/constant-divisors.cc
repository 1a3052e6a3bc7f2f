// SPDX-License-Identifier: GPL-3.0-or-later
// Integers of every width are divided by constants exactly, and with no division instruction.
// { dg-final { scan-ptx-not {(div|rem)\.[su]} } }
#include <cstdint>
#include <limits>

#include "check.h"

constexpr int count = 2048;

template <class T, T divisor>
void check_one(T* x) {
  // The neighbours of multiples, at both ends of the range, are where a reciprocal fails first.
  using Limits = std::numeric_limits<T>;
  std::uint64_t state = 1;
  for (int i = 0; i < count; i++) {
    state = state * 6364136223846793005U + 1442695040888963407U;
    const T any = i < 3 ? Limits::max() : i < 6 ? Limits::min() : T(state >> (i % 61));
    x[i] = T(std::uint64_t(i % 2 && i > 6 ? any : any - any % divisor) + i % 3 - 1);
  }
  x[6] = Limits::min(), x[7] = Limits::max();
  T quotient[count], remainder[count];
#pragma acc parallel loop copyin(x [0:count]) copyout(quotient, remainder)
  for (int i = 0; i < count; i++) quotient[i] = x[i] / divisor, remainder[i] = x[i] % divisor;
  for (int i = 0; i < count; i++)
    CHECK(quotient[i] == T(x[i] / divisor) && remainder[i] == T(x[i] % divisor));
}

template <class T, T... divisors>
void check() {
  T x[count];
  (check_one<T, divisors>(x), ...);
}

int main() {
  check<std::int8_t, 2, -7, INT8_MIN>();
  check<std::uint16_t, 7, 1000>();
  check<std::int32_t, 2, 3, 7, -16, -1000, INT32_MAX, INT32_MIN>();
  check<std::uint32_t, 3, 7, 641, 0x7fffffff, 0x80000001>();
  check<std::int64_t, 8, 7, -1000003, INT64_MAX, INT64_MIN>();
  check<std::uint64_t, 7, 10, 0x100000001, INT64_MAX>();
}
