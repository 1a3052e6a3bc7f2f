// SPDX-License-Identifier: GPL-3.0-or-later
// Declared variables whose initializers store addresses, which must be the device's there.
// { dg-option-sets "-O0 -Wall" "-O2 -g" }
#include <initializer_list>
#include <string>
#include <vector>

#include "check.h"

std::string title = "only the host has this one, and it is too long to be stored in place";

#pragma omp declare target
int count;

struct Shape {
  Shape();
  virtual ~Shape() = default;
  [[nodiscard]] virtual int sides() const = 0;
  int number = ++count;
  const Shape* previous;
};
const Shape* latest;
Shape::Shape() : previous(latest) { latest = this; }

template <int Sides>
struct Polygon : Shape {
  [[nodiscard]] int sides() const override { return Sides; }
};

[[gnu::init_priority(101)]] Polygon<6> first;
Polygon<3> triangles[2];
inline Polygon<4> square;

int& counter() { return count; }
int& same_count = counter();
const std::initializer_list<int> numbers{count, 2 * count};
std::vector<int> squares = [] {
  std::vector<int> values(100);
#pragma omp parallel for
  for (int i = 0; i < 100; i++) values[i] = i * i;
  return values;
}();
int (*scaled)(int) = count > 0 ? +[](int x) { return count * x; } : nullptr;
#pragma omp end declare target

// This one is declared only because a declared pointer starts with its address.
int indirect = count + 1;
int* to_indirect = &indirect;
#pragma omp declare target(to_indirect)

int main() {
  count = 100;
  int digits = 0;
  int values[6];
#pragma omp target map(digits, values)
  {
    for (const Shape* shape = latest; shape != nullptr; shape = shape->previous)
      digits = 100 * digits + 10 * shape->number + shape->sides();
    values[0] = &same_count == &count && latest == &square;
    values[1] = same_count;
    values[2] = numbers.begin()[1];
    values[3] = squares[9];
    values[4] = scaled(5);
    values[5] = *to_indirect;
  }
  CHECK(digits == 44332316);
  CHECK(values[0] == 1 && values[1] == 4 && values[2] == 8);
  CHECK(values[3] == 81 && values[4] == 20 && values[5] == 5);
  CHECK(squares[9] == 81 && title[0] == 'o');
}
