// SPDX-License-Identifier: GPL-3.0-or-later
// Compiled twice, so that two objects define the same inline variables and template.
#pragma omp declare target
inline constexpr int squares[] = {0, 1, 4, 9};
#ifdef MUTABLE
inline int bias = 0;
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
int main() { return early != 4 || other_square(3) != 9; }
#else
int other_square(int x) { return square(x); }
#endif
