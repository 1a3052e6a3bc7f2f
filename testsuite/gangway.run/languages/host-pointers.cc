// SPDX-License-Identifier: GPL-3.0-or-later
// Device code follows the pointers to functions and vtables that the host has made.
// { dg-option-sets "-O0 -fopenacc" "-O2 -fopenacc" "-O0 -fopenmp" "-O2 -fopenmp -flto" }
#include <cstdio>

#include "check.h"

#ifdef _OPENACC
#define ROUTINE _Pragma("acc routine seq")
#define END_ROUTINE
#define LOOP _Pragma("acc parallel loop copy(results) copyin(object)")
#else
#define ROUTINE _Pragma("omp declare target")
#define END_ROUTINE _Pragma("omp end declare target")
#define LOOP _Pragma("omp target teams distribute parallel for map(results) map(to : object)")
#endif

ROUTINE static int twice(int x) { return 2 * x; }
END_ROUTINE
ROUTINE int square(int x) { return x * x; }
END_ROUTINE

struct Counted {
  virtual ~Counted() = default;
  int count = 100;
};

struct Law : virtual Counted {
  [[nodiscard]] virtual int apply(int x) const = 0;
  virtual void save() const { std::fclose(std::tmpfile()); }  // the device cannot do this
};

struct Linear : Law {
  [[nodiscard]] int apply(int x) const override;
  int slope = 3;
};

struct Tagged {
  virtual ~Tagged() = default;
  long tag = 7;
};

struct Shifted : Tagged, Law {
  [[nodiscard]] int apply(int x) const override;
};

ROUTINE int Linear::apply(int x) const { return slope * x; }
END_ROUTINE
ROUTINE int Shifted::apply(int x) const { return x + tag; }
END_ROUTINE

[[gnu::noipa]] int through_base(const Law& law, int x) { return law.apply(x) + law.count; }

template <class Object>
int apply_law(Object& object) {
  int results[8];
  LOOP for (int i = 0; i < 8; i++) results[i] = through_base(object, i);
  return results[5];
}

struct Steps {
  int (*first)(int);
  int (*second)(int);
};

[[gnu::noipa]] int apply_steps(Steps object) {
  int results[8];
  LOOP for (int i = 0; i < 8; i++) {
    results[i] = object.second(object.first(i));
    if (object.first == twice) results[i] += 1000;
  }
  return results[5];
}

int main() {
  Linear linear;
  Shifted shifted;
  CHECK(apply_law(linear) == 115);
  CHECK(apply_law(shifted) == 112);
  CHECK(apply_steps({twice, square}) == 1100);
  CHECK(apply_steps({square, twice}) == 50);
}
