// SPDX-License-Identifier: GPL-3.0-or-later
// Compiled twice, so that two objects define the same inline variables and template.
#include "check.h"

#pragma omp declare target
inline constexpr int squares[] = {0, 1, 4, 9};
#ifdef MUTABLE
inline int bias = 0;
[[maybe_unused]] static int* own_pointer_to_bias = &bias;
#else
constexpr int bias = 0;
#endif
#pragma omp end declare target

template <typename T>
T square(T x) {
#pragma omp target map(x)
  x = squares[x] + bias;
  return x;
}

int other_square(int x);

#ifdef MAIN
// Its own constructor offloads, before main.
const int early = square(2);

int main() {
  CHECK(early == 4 && other_square(3) == 9);
#ifdef MUTABLE
  bias = 1;
#pragma omp target update to(bias)
  CHECK(square(2) == 5 && other_square(3) == 10);
#pragma omp target
  *own_pointer_to_bias += 2;
  CHECK(square(2) == 7 && other_square(3) == 12);
#pragma omp target update from(bias)
  CHECK(bias == 3);
#endif
}
#else
int other_square(int x) { return square(x); }
#endif
