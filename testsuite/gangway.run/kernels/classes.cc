// SPDX-License-Identifier: GPL-3.0-or-later
// Subscripts behind operators, templates and lambdas, with sizes that are read on the device.
// { dg-options "-fopt-info-omp" }
// { dg-final { scan-messages-not {stays sequential} } }
// { dg-final { scan-messages {nest is rescheduled} } }
#include <algorithm>
#include <cstddef>
#include <vector>

#include "check.h"

template <class T>
struct View {
  T* data;
  std::size_t rows;
  std::size_t columns;
  T& operator()(std::size_t i, std::size_t j) const { return data[i * columns + j]; }
};

template <class T, class Map>
T multiply(bool on, T* x, T* y, std::size_t rows, std::size_t columns, Map map) {
  T largest = 0;
#pragma acc kernels if (on) copyin(x [0:rows * columns]) copy(y [0:rows * rows])
  {
    const View<T> a{x, rows, columns};
    const View<T> c{y, rows, rows};
    for (std::size_t k = 0; k < a.columns; k++)
      for (std::size_t i = 0; i < c.rows; i++)
        for (std::size_t j = 0; j <= i; j++) c(i, j) += a(i, k) * map(a(j, k));
    for (std::size_t i = 0; i < rows * rows; i++) largest = std::max(largest, y[i]);
  }
  return largest;
}

template <class T>
void check(std::size_t rows, std::size_t columns) {
  std::vector<T> x(rows * columns);
  for (std::size_t i = 0; i < x.size(); i++) x[i] = static_cast<T>(i * 7 % 11);
  std::vector<T> expected(rows * rows, 1);
  std::vector<T> got = expected;
  const auto twice = [](T value) { return 2 * value; };
  CHECK(multiply(true, x.data(), got.data(), rows, columns, twice) ==
        multiply(false, x.data(), expected.data(), rows, columns, twice));
  CHECK(got == expected);
}

int main() {
  check<float>(35, 9);
  check<long>(18, 41);
}
