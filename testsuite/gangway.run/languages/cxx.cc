// SPDX-License-Identifier: GPL-3.0-or-later
// C++ and the parts of its library that live in headers.
// { dg-option-sets "-O0 -std=c++17 -fopenacc" "-O2 -std=c++20 -D_GLIBCXX_ASSERTIONS -fopenmp" }
#include <algorithm>
#include <array>
#include <cmath>
#include <complex>
#include <functional>
#include <memory>
#include <numeric>
#include <optional>
#include <random>
#include <tuple>
#include <vector>

#include "inputs/same-as-host.h"

namespace {

struct Shape {
  virtual ~Shape() = default;
  [[nodiscard]] virtual double area() const = 0;
};

struct Named {
  virtual ~Named() = default;
  [[nodiscard]] virtual int id() const { return code; }
  [[nodiscard]] virtual const Named* next() const { return nullptr; }
  int code = 7;
};

struct Square : Shape, virtual Named {
  explicit Square(double side) : side(side) {}
  [[nodiscard]] double area() const override { return side * side; }
  [[nodiscard]] int id() const override { return code + static_cast<int>(side); }
  double side;
};

// A covariant result must be adjusted to its base, virtual or not, unless it is null.
struct Cube : Square {
  using Square::Square;
  [[nodiscard]] const Cube* next() const override { return link; }
  const Cube* link = nullptr;
};

struct Disc : Shape, Named {
  [[nodiscard]] const Disc* next() const override { return link; }
  const Disc* link = nullptr;
  [[nodiscard]] double area() const override { return 3 * code; }
};

[[gnu::noinline]] double area_of(const Shape& shape) { return shape.area(); }
[[gnu::noinline]] int call(const Named& object, int (Named::*member)() const) {
  return (object.*member)();
}

[[gnu::noinline]] const Named* next_of(const Named& object) { return object.next(); }

template <class Derived>
bool is_linked(Derived first, const Derived& second) {
  first.link = &second;
  return next_of(first) == &second && !next_of(second);
}

void classes(Results* results) {
  const Square square(3 * ONE);
  const std::shared_ptr<Shape> disc = std::make_shared<Disc>();
  KEEP_FLOAT(area_of(square) + 100 * area_of(*disc));
  KEEP(call(square, &Named::id));
  KEEP(is_linked(Cube(1), Cube(2)));
  KEEP(is_linked(Disc(), Disc()));

  long widened = 0;
  asm("" : "=r"(widened) : "0"(ONE));
  KEEP(static_cast<int>(widened));
}

// Keeps the order of its constructions and destructions.
class Traced {
 public:
  Traced(Results* results, int id) : results(results), id(id) { KEEP(id); }
  Traced(const Traced& other) : Traced(other.results, 10 * other.id) {}
  Traced& operator=(const Traced&) = delete;
  ~Traced() { KEEP(-id); }

 private:
  Results* results;
  int id;
};

[[gnu::noinline]] Traced pass_on(Traced value) { return value; }

int counted(int first) {
  static std::vector<int> calls(1, first);
  return calls[0]++;
}

void lifetimes(Results* results) {
  try {
    const Traced a(results, ONE);
    const Traced b = pass_on(a);
  } catch (...) {
    KEEP(0);
  }
  KEEP(counted(5 * ONE));
  KEEP(counted(99));
  const auto* many = new double[3 * ONE]{1, 2};
  KEEP_FLOAT(many[1] + many[2]);
  delete[] many;
}

template <typename... Numbers>
auto total(Numbers... numbers) {
  return (numbers + ...);
}

void library(Results* results) {
  std::array<int, 40> numbers{};
  std::generate(numbers.begin(), numbers.end(), [n = ONE]() mutable { return n = n * 17 % 101; });
  std::sort(numbers.begin(), numbers.end(), std::greater<>());
  std::rotate(numbers.begin(), numbers.begin() + 3, numbers.end());
  KEEP(numbers.at(ONE) + *std::min_element(numbers.begin(), numbers.end()));
  std::vector<long> odd;
  std::copy_if(numbers.begin(), numbers.end(), std::back_inserter(odd),
               [](int n) { return n % 2; });
  KEEP(std::accumulate(odd.begin(), odd.end(), odd.size()));

  const std::function<int(int)> add = [&](int n) { return n + numbers[0]; };
  const std::optional<int> maybe = add(ONE);
  const auto [whole, part] = std::make_tuple(*maybe, 0.5F);
  KEEP_FLOAT(total(whole, part, std::clamp(9 * ONE, 2, 4)));

  std::mt19937 generator(ONE);
  KEEP_FLOAT(std::uniform_real_distribution<>(0, 2)(generator));

  const std::complex<double> z(0.5 * ONE, -2);
  const std::complex<float> w = std::polar(2.0F, 0.5F * ONE);
  KEEP_NEAR(std::abs(std::exp(z) * std::sqrt(z) / (z + 1.0)) + std::norm(std::pow(z, 3)), 1e-13);
  KEEP_NEAR(std::arg(w * w) + std::pow(w.real(), 2) + std::hypot(w.imag(), 1.0F), 1e-5);
  KEEP(std::isfinite(z.real()) + std::lround(std::fmod(z.imag(), 1.5)));
}

}  // namespace

static void compute(Results* results) {
  classes(results);
  lifetimes(results);
  library(results);
}
