// SPDX-License-Identifier: GPL-3.0-or-later
// Loops over class iterators meet each element once, with more iterations than threads.
// { dg-option-sets "-O0" "-O2" }
#include <iterator>
#include <memory>

#include "check.h"

namespace {

constexpr int count = 3000;
using Backward = std::reverse_iterator<int*>;

struct Range {
  int* cells;
  [[nodiscard]] Backward begin() const { return Backward(cells + count); }
  [[nodiscard]] Backward end() const { return Backward(cells); }
};

// A copy of its bytes would share the position.
class Owning {
 public:
  explicit Owning(long position = 0) : position_(std::make_unique<long>(position)) {}
  Owning(const Owning& other) : Owning(*other) {}
  Owning& operator=(const Owning& other) {
    *position_ = *other;
    return *this;
  }
  ~Owning() = default;

  long operator*() const { return *position_; }
  Owning& operator+=(long distance) {
    *position_ += distance;
    return *this;
  }
  Owning& operator++() { return *this += 1; }
  long operator-(const Owning& other) const { return **this - *other; }
  bool operator<(const Owning& other) const { return **this < *other; }

 private:
  std::unique_ptr<long> position_;
};

struct Walker {
  Backward at;

  void visit(int* cells) {
#pragma omp target teams distribute parallel for map(cells[:count])
    for (at = Backward(cells + count); at != Backward(cells); ++at) ++*at;
  }
};

void check_all(const int* cells, int visits) {
  for (int i = 0; i < count; i++) CHECK(cells[i] == visits);
}

}  // namespace

int main() {
  int cells[count] = {};
#pragma omp target teams distribute map(cells)
  for (int& cell : Range{cells}) cell++;
  check_all(cells, 1);

#pragma omp target teams distribute map(cells)
  for (int row = 0; row < count; row += count / 2) {
#pragma omp parallel for
    for (auto at = Backward(cells + row + count / 2); at != Backward(cells + row); ++at) ++*at;
  }
  check_all(cells, 2);

#pragma omp target parallel for map(cells)
  for (Owning at = Owning(0); at < Owning(count); ++at) cells[*at]++;
  check_all(cells, 3);

  long last = 0;
#pragma omp target teams distribute map(cells, last)
  for (int once = 0; once < 1; once++) {
    Owning at;
#pragma omp parallel loop
    for (at = Owning(0); at < Owning(count); ++at) cells[*at]++;
    last = *at;
  }
  check_all(cells, 4);
  CHECK(last == count);

  Walker().visit(cells);
  check_all(cells, 5);

#pragma omp target parallel for ordered(1) map(cells)
  for (int i = 1; i < 50; i++) {
#pragma omp ordered depend(sink : i - 1)
    cells[i] += cells[i - 1];
#pragma omp ordered depend(source)
  }
  CHECK(cells[49] == 250);
}
