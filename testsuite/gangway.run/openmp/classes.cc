// SPDX-License-Identifier: GPL-3.0-or-later
// Objects in the library's constructs, and reductions that join under a lock.
// { dg-option-sets "-O0" "-O2" }
#include <omp.h>

#include <cassert>
#include <complex>
#include <iterator>

#include "check.h"

namespace {

#pragma omp declare target
int alive;

struct Counted {
  explicit Counted(int value = 0) : value(value) { count(1); }
  Counted(const Counted& other) : value(other.value) { count(1); }
  Counted& operator=(const Counted&) = default;
  ~Counted() { count(-1); }
  static void count(int change) {
#pragma omp atomic
    alive += change;
  }
  int value;
};

struct Least {
  int value;
  int place;
};

void histogram(const int* values, int count, long* bins, int bin_count) {
#pragma omp parallel
#pragma omp for reduction(+ : bins[:bin_count])
  for (int i = 0; i < count; i++) bins[values[i] % bin_count]++;
}

template <class Function>
void for_each(int count, Function function) {
#pragma omp parallel for
  for (int i = 0; i < count; i++) function(i);
}

void count_backwards(int* values, int count) {
  const std::reverse_iterator<int*> first(values + count);
  const std::reverse_iterator<int*> last(values);
#pragma omp parallel loop num_threads(3)
  for (auto at = first; at < last; ++at) *at = at - first;
}
#pragma omp end declare target

#pragma omp declare reduction(least:Least                                                  \
                              : omp_out = omp_in.value < omp_out.value ? omp_in : omp_out) \
    initializer(omp_priv = {1 << 30, -1})
#pragma omp declare reduction(+ : std::complex <double> : omp_out += omp_in)

void test_objects() {
#pragma omp target
  {
    {
      Counted object(7);
      int sum = 0;
#pragma omp parallel num_threads(34)
      {
#pragma omp for firstprivate(object) lastprivate(object) schedule(guided)
        for (int i = 0; i < 100; i++) object.value = i;
        Counted own;
#pragma omp single copyprivate(own)
        own.value = 3;
#pragma omp task firstprivate(object, own)
#pragma omp atomic
        sum += object.value + own.value;
#pragma omp masked taskloop firstprivate(own) num_tasks(5)
        for (int i = 0; i < 20; i++) assert(own.value == 3);
      }
      assert(sum == 34 * 102);
      int squares[50];
      for_each(50, [&](int i) { squares[i] = i * i + sum; });
      assert(squares[49] == 49 * 49 + sum);
      count_backwards(squares, 50);
      for (int i = 0; i < 50; i++) assert(squares[i] == 49 - i);
    }
    assert(alive == 0);
  }
}

void test_reductions() {
  constexpr int count = 3000;
  static int values[count];
  for (int i = 0; i < count; i++) values[i] = (i * 7919 + 13) % 10007;
  Least least{1 << 30, -1};
  std::complex<double> sum = 1;
  long bins[6][10] = {};
#pragma omp target teams distribute parallel for reduction(least : least) reduction(+ : sum)
  for (int i = 0; i < count; i++) {
    if (values[i] < least.value) least = {values[i], i};
    sum += std::complex<double>(1, i);
  }
#pragma omp target teams distribute map(bins)
  for (int row = 0; row < 6; row++) histogram(values, count, bins[row], row + 5);

  for (const int value : values) CHECK(value >= least.value);
  CHECK(values[least.place] == least.value);
  CHECK(sum == std::complex<double>(count + 1, count * (count - 1) / 2.0));
  for (int row = 0; row < 6; row++) {
    for (const int value : values) bins[row][value % (row + 5)]--;
    for (const long left : bins[row]) CHECK(left == 0);
  }
}

}  // namespace

int main() {
  test_objects();
  test_reductions();
}
