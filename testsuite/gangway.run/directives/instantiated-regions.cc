// SPDX-License-Identifier: GPL-3.0-or-later
// GCC crashes on these regions, or rejects them, as it instantiates a template.
// { dg-option-sets "-O0" "-O2" }
#include "check.h"

template <class T>
struct Field {
  void add_later(T amount) {
#pragma omp target teams distribute parallel for nowait
    for (int i = 0; i < size; i++) values[i] += amount;
#pragma omp taskwait
  }

  T last() const {
    T seen = 0;
#pragma omp target defaultmap(tofrom : scalar)
    seen = values[size - 1];
    return seen;
  }

  void scale(T factor) {
    const auto by = [this](auto amount) {
      const auto product = [amount](T value) { return value * amount; };
#pragma omp target teams distribute parallel for num_teams(size)
      for (int i = 0; i < size; i++) values[i] = product(values[i]);
    };
    by(factor);
  }

  T* values;
  int size;
};

template <class T>
T through_addresses() {
  T scalar = 1;
  T array[4] = {2, 3, 4, 5};
  T& reference = scalar;
#pragma omp target data map(scalar, array) use_device_addr(reference, array)
#pragma omp target has_device_addr(reference, array [0:4])
  reference += array[3];
  return scalar;
}

int main() {
  double values[8] = {};
  Field<double> field{values, 8};
#pragma omp target data map(values)
  {
    field.add_later(2);
    field.scale(3);
    CHECK(field.last() == 6 && values[7] == 0);
  }
  CHECK(through_addresses<long>() == 6);
}
