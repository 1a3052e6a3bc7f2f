// SPDX-License-Identifier: GPL-3.0-or-later
// C++ as simulation codes write it: templates, lambdas, members, and a routine in another file.
// { dg-option-sets "-O0 -fopenacc" "-O2 -fopenacc" "-O0 -fopenmp" "-O2 -fopenmp" }
// { dg-additional-sources "inputs/potential.cc" }
#include <vector>

#include "check.h"
#include "inputs/models.h"

OMP(declare target)
ACC(routine seq)
double potential(double distance);
OMP(end declare target)

template <typename T>
struct Pair {
  T x = 1, y = 2;
  Pair operator+(const Pair& other) const { return {x + other.x, y + other.y}; }
};

template <typename T, typename Term>
T sum_of(const T* values, int count, Term term) {
  T sum = 0;
  T& result = sum;
  ACC(parallel loop copyin(values [0:count]) firstprivate(term) reduction(+ : result))
  OMP(target teams distribute parallel for map(to : values[0 : count]) firstprivate(term)
          reduction(+ : result))
  for (int i = 0; i < count; i++) result += term(values[i]);
  return sum;
}

template <typename Body>
void for_all(int count, Body&& body) {
  ACC(parallel loop)
  OMP(target teams distribute parallel for)
  for (int i = 0; i < count; i++) body(i);
}

// The pointers that a lambda captures lead to the device's data.
void captures() {
  struct View {
    double* data;
    int stride;
    double& operator()(int i) const { return data[i * stride]; }
  };
  double values[60], *all = values, bonus[2] = {100, 200};
  const View even{values, 2};
  const float half = 0.5;
  ACC(data copyout(values))
  OMP(target data map(from : values)) {
    for_all(60, [=](int i) { all[i] = half * i; });
    for_all(30, [=](int i) { even(i) *= 2; });
    for_all(60, [&](int i) { all[i] += bonus[i % 2]; });
  }
  CHECK(values[58] == 158 && values[59] == 229.5);
}

void region_inside_lambda() {
  double values[50], *data = values, factor = 2, largest = 0;
  const auto run = [&](int count) {
    ACC(parallel loop)
    OMP(target teams distribute parallel for)
    for (int i = 0; i < count; i++) values[i] = factor * i;
    ACC(parallel loop reduction(max : largest) copyin(data [0:count]))
    OMP(target teams distribute parallel for reduction(max : largest) map(to : data[0 : count]))
    for (int i = 0; i < count; i++) largest = data[i] > largest ? data[i] : largest;
  };
  run(50);
  CHECK(largest == 98);
}

class Field {
 public:
  explicit Field(int size) : size_(size), storage_(size), data_(storage_.data()) {}

  void fill(const double& offset) {
    double* data = data_;
    Pair<double> step;
    ACC(parallel loop copyout(data [0:size_]) copyin(this [0:1]) private(step))
    OMP(target teams distribute parallel for map(from : data[0 : size_]) private(step))
    for (int i = 0; i < size_; i++) {
      const auto shifted = [&](double by) { return step + Pair<double>{i + offset, by}; };
      data[i] = shifted(0).x + shifted(1).y;
    }
  }
  const double* data() const { return data_; }

 private:
  int size_;
  std::vector<double> storage_;
  double* data_;
};

#ifdef _OPENMP
// Counts its live copies, on the device.
struct Tracked {
  int* live;
  int value;
  Tracked(int* live, int value) : live(live), value(value) {}
  Tracked(const Tracked& other) : live(other.live), value(other.value) { add(1); }
  Tracked& operator=(const Tracked&) = default;
  ~Tracked() { add(-1); }
  void add(int change) const {
#pragma omp atomic
    *live += change;
  }
};

void private_objects() {
  int live = 0, last = 0, sum = 0, values[40];
#pragma omp target map(live, last, sum, values)
  {
    Tracked tracked(&live, 7);
#pragma omp parallel for firstprivate(tracked) lastprivate(tracked)
    for (int i = 0; i < 40; i++) values[i] = tracked.value = i + 1;
    last = tracked.value;
#pragma omp parallel for reduction(+ : sum)
    for (int value : values) sum += value;
  }
  CHECK(live == -1 && last == 40 && sum == 820);
}

struct Counter {
  int total = 1;
  void add_up_to(int count) {
#pragma omp target teams distribute parallel for reduction(+ : total)
    for (int i = 1; i <= count; i++) total += i;
  }
};

void iterators() {
  std::vector<int> values(100, 1);
  int* data = values.data();
#pragma omp target teams map(data [0:100])
  {
    using Iterator = std::vector<int>::iterator;
    const Iterator begin(data), end(data + 100);
#pragma omp distribute parallel for
    for (Iterator at = begin; at < end; at += 2) *at = static_cast<int>(at - begin);
  }
  for (int i = 0; i < 100; i++) CHECK(values[i] == (i % 2 == 0 ? i : 1));
}

void mapped_lambda() {
  int values[10] = {};
  int* data = values;
  const int scale = data[0] + 3;
  auto body = [=](int i) { data[i] = i * scale; };
#pragma omp target data map(data [0:10])
#pragma omp target teams distribute parallel for map(to : body)
  for (int i = 0; i < 10; i++) body(i);
  CHECK(values[9] == 27);
}
#endif

struct Histogram {
  int* counts;
  int bins;

  void add_member() {
    OMP(target teams distribute parallel for reduction(+ : counts[1:bins - 1]))
    for (int i = 0; i < 90; i++) counts[1 + i % (bins - 1)]++;
  }

  void add_bins() {
    ACC(serial copy(counts [0:bins]))
    OMP(target map(counts [0:bins]))
    counts[1] += bins;
  }

  // Clauses name both a member and the section of another.
  void add_by_members() {
    ACC(serial copy(counts [1:1]) copyin(bins))
    OMP(target map(counts [1:1]) map(to : bins))
    counts[1] += bins;
    ACC(data copy(counts [0:bins]) copyin(bins))
    OMP(target data map(counts [0:bins]) map(to : bins))
    ACC(serial)
    OMP(target)
    counts[1] += bins;
    [&] {
      ACC(serial copy(counts [0:bins]))
      OMP(target map(counts [0:bins]))
      counts[1] += bins;
    }();
  }
};

void add_through_pointer(Histogram* h) {
  ACC(serial copy(h->counts [0:2]) copyin(h->bins))
  OMP(target map(h->counts [0:2]) map(to : h->bins))
  h->counts[1] += h->bins;
  ACC(data copyin(h [0:1]) copy(h->counts [0:2]))
  OMP(target data map(to : h [0:1]) map(h->counts [0:2]))
  ACC(serial)
  OMP(target)
  h->counts[1] += h->bins;
}

// No clause but the reduction names these sections.
void reduce_through_reference(int*& counts, int bins) {
  ACC(parallel loop reduction(+ : counts [0:bins]))
  OMP(target teams distribute parallel for reduction(+ : counts[0:bins]))
  for (int i = 0; i < 100; i++) counts[i % bins]++;
  ACC(parallel) {
    ACC(loop reduction(+ : counts [2:2]))
    for (int i = 0; i < 100; i++) counts[2 + i % 2]++;
  }
  ACC(kernels copy(counts [0:bins]))
  ACC(loop reduction(+ : counts [0:bins]))
  for (int i = 0; i < 100; i++) counts[i % bins]++;
  [&] {
    ACC(parallel loop reduction(+ : counts [0:bins]))
    for (int i = 0; i < 100; i++) counts[i % bins]++;
  }();
}

// The pointer is no plain variable of the function that launches.
void unnamed_pointer(int* counts, bool is_offloaded) {
  ACC(data copy(counts [0:1]))
  [&] {
    ACC(kernels if (is_offloaded))
    counts[0]++;
    [=] {
      ACC(kernels)
      counts[0]++;
    }();
  }();
}

void sections() {
  std::vector<int> counts(10);
  Histogram histogram{counts.data(), 10};
  reduce_through_reference(histogram.counts, histogram.bins);
  histogram.add_member();
  histogram.add_bins();
  histogram.add_by_members();
  add_through_pointer(&histogram);
  CHECK(counts[1] == 100);
  unnamed_pointer(counts.data(), true);
  CHECK(counts[0] == 32 && counts[3] == 90 && counts[9] == 40);
}

int main() {
  sections();
  captures();
  region_inside_lambda();
  Field field(100);
  field.fill(6);
  CHECK(field.data()[0] == 10 && field.data()[99] == 109);

  const double origin = 10;
  CHECK(sum_of(field.data(), 100, [=](double x) { return potential(x - origin); }) == 328450);
  const int digits[] = {1, 2, 3};
  CHECK(sum_of(digits, 3, [](int x) { return 10 * x; }) == 60);
#ifdef _OPENMP
  private_objects();
  iterators();
  mapped_lambda();
  Counter counter;
  counter.add_up_to(10);
  CHECK(counter.total == 56);
#endif
}
