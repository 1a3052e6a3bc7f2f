// SPDX-License-Identifier: GPL-3.0-or-later
// What a lambda has captured reaches the device however it is nested, and however much it is.
#include "check.h"

template <class Body>
static void for_all(int count, Body body) {
#pragma acc parallel loop
  for (int i = 0; i < count; i++) body(i);
}

struct View {
  int* data;
  long extents[3], strides[3];
  int& operator()(int i) const { return data[i * strides[0]]; }
};

int main() {
  constexpr int n = 40;
  int values[n] = {};
  int* data = values;
  const View a{data, {n}, {1}}, b = a, c = a, d = a, e = a, f = a, g = a;
#pragma acc data copy(data [0:n])
  {
    for (int step = 0; step < 3; step++) for_all(n, [&](int i) { data[i] += step; });
    const auto plus_index = [&](int i) { return data[i] + i; };
    for_all(n, [&](int i) { data[i] = plus_index(i); });
    for_all(n, [=](int i) { a(i) = b(i) + c(i) + d(i) + e(i) + f(i) + g(i); });
  }
  CHECK(values[7] == 6 * (3 + 7));
}
