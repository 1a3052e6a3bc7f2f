// SPDX-License-Identifier: GPL-3.0-or-later
// Many threads at a static variable's guard, and at the locks behind 16-byte atomics.
// { dg-options "-latomic" }
#include "check.h"

namespace {

[[gnu::noinline]] int next_number(int* numbers) {
  return __atomic_add_fetch(numbers, 1, __ATOMIC_RELAXED);
}

int first_number(int* numbers) {
  static const int first = next_number(numbers);
  return first;
}

}  // namespace

int main() {
  constexpr int count = 2000;
  constexpr __int128 step = (__int128{1} << 64) + 3;
  int numbers = 0;
  int sum = 0;
  __int128 wide = 0;
#pragma acc parallel loop gang vector copy(numbers, wide) reduction(+ : sum)
  for (int i = 0; i < count; i++) {
    sum += first_number(&numbers);
    __atomic_fetch_add(&wide, step, __ATOMIC_RELAXED);
  }
  CHECK(numbers == 1 && sum == count);
  CHECK(wide == count * step);
}
