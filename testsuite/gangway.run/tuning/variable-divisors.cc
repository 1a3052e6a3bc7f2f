// SPDX-License-Identifier: GPL-3.0-or-later
// A quotient and its remainder take one division, which has 32 bits if its operands allow.
// { dg-final { scan-ptx {div\.u32} } }
// { dg-final { scan-ptx-not {rem\.s} } }
#include <cstdint>

#include "check.h"

template <class T>
void check() {
  constexpr int count = 9;
  const std::int64_t edges[count] = {1,          7,         -7,        INT32_MAX,       INT32_MIN,
                                     UINT32_MAX, 1LL << 32, INT64_MAX, -(1LL << 32) - 5};
  T x[count], quotient[count][count], remainder[count][count];
  for (int i = 0; i < count; i++) x[i] = edges[i];
#pragma acc parallel loop collapse(2) copyin(x) copyout(quotient, remainder)
  for (int i = 0; i < count; i++)
    for (int j = 0; j < count; j++) quotient[i][j] = x[i] / x[j], remainder[i][j] = x[i] % x[j];
  for (int i = 0; i < count; i++)
    for (int j = 0; j < count; j++)
      CHECK(quotient[i][j] == x[i] / x[j] && remainder[i][j] == x[i] % x[j]);
}

int main() {
  check<std::int64_t>();
  check<std::uint64_t>();
}
