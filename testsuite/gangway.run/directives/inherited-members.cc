// SPDX-License-Identifier: GPL-3.0-or-later
// Regions in member functions: virtual and dependent bases, sections that start inside members, and
// static functions.
// { dg-option-sets "-O0" "-O2" }
#include "check.h"

namespace {

struct Grid {
  int cells[8] = {};
};

struct Solver : virtual Grid {
  void fill() {
#pragma omp target teams distribute parallel for
    for (int i = 0; i < 8; i++) cells[i] = i;
  }
};

struct Shape {
#pragma omp declare target
  [[nodiscard]] virtual int sides() const { return 4; }
#pragma omp end declare target

  [[nodiscard]] int ask() const {
    int answer = 0;
#pragma omp target map(answer)
    answer = sides();
    return answer;
  }
};

template <class T>
struct Scaled {
  T scale = 3;

  void check_private() {
#pragma omp parallel num_threads(2) private(scale)
    {
      scale = 5;
#pragma omp target map(scale)
      scale += 2;
      CHECK(scale == 7);
    }
  }
};

template <class T>
struct Model : Scaled<T> {
  T sum() {
    T total = 0;
#pragma omp target teams distribute parallel for firstprivate(Scaled<T>::scale) reduction(+ : total)
    for (int i = 0; i < 10; i++) total += Scaled<T>::scale;
#pragma omp target firstprivate(offset) map(total)
    total += offset;
#pragma omp target
    offset = this->offset + 1;
    return total + Scaled<T>::scale;
  }

  int& offset;
};

struct View {
  Grid& grid;
};

struct Editor : View {
  void mark() {
#pragma omp target
    grid.cells[2] = -1;
  }
};

struct Tallies {
  int* by_pointer;
  int (&by_reference)[4];
  int*& by_both;

  void count(int first) {
#pragma omp target parallel for reduction(+ : by_pointer[first : 2], by_reference[2 : 2], by_both[1 : 2])
    for (int i = 0; i < 100; i++) {
      by_pointer[first + i % 2]++;
      by_reference[2 + i % 2]++;
      by_both[1 + i % 2]++;
    }
  }
};

struct Counted {
  int* live;
  explicit Counted(int* counter) : live(counter) { ++*live; }
  Counted(const Counted& other) : Counted(other.live) {}
  Counted& operator=(const Counted&) = delete;
  ~Counted() { --*live; }

  static int with_temporary() {
    int live = 0;
    int most = 0;
#pragma omp target map(live, most)
    most = *Counted(&live).live;
    return 10 * most + live;
  }
};

template <int N>
int with_array() {
  int live = 0;
  int most = 0;
#pragma omp target map(live, most)
  {
    const Counted pair[N] = {Counted(&live), Counted(&live)};
    most = *pair[1].live;
  }
  return 10 * most + live;
}

}  // namespace

int main() {
  Solver solver;
  solver.fill();
  CHECK(solver.cells[7] == 7);
  Editor{{solver}}.mark();
  CHECK(solver.cells[2] == -1);
  CHECK(Shape().ask() == 4);

  Scaled<double>().check_private();
  int offset = 100;
  CHECK((Model<int>{{}, offset}.sum() == 133));
  CHECK((Model<long>{{}, offset}.sum() == 134));

  int a[4] = {};
  int b[4] = {};
  int c[4] = {};
  int* pointer = c;
  Tallies{a, b, pointer}.count(1);
  for (int i = 0; i < 4; i++) {
    CHECK(a[i] == (i == 1 || i == 2 ? 50 : 0) && c[i] == a[i]);
    CHECK(b[i] == (i >= 2 ? 50 : 0));
  }

  CHECK(Counted::with_temporary() == 10);
  CHECK(with_array<2>() == 20);
}
