// SPDX-License-Identifier: GPL-3.0-or-later
// A private object is constructed or copied on the device, and destroyed there as often.
// { dg-option-sets "-O0" "-O2" }
#include "check.h"

#pragma omp declare target
int constructed;
int copied;
int destroyed;

struct Counted {
  Counted() { __atomic_add_fetch(&constructed, 1, __ATOMIC_RELAXED); }
  Counted(const Counted& other) : value(other.value + 1) {
    __atomic_add_fetch(&copied, 1, __ATOMIC_RELAXED);
  }
  Counted& operator=(const Counted&) = default;
  ~Counted() { __atomic_add_fetch(&destroyed, 1, __ATOMIC_RELAXED); }
  int value = 10;
};
#pragma omp end declare target

int main() {
  constexpr int count = 100;
  int seen[count];
  Counted fresh;
  Counted first;
  Counted last;
  fresh.value = first.value = 20;
#pragma omp target map(from : seen) map(fresh, first, last)
#pragma omp parallel for private(fresh) firstprivate(first) lastprivate(last)
  for (int i = 0; i < count; i++) {
    seen[i] = 100 * fresh.value + first.value;
    last.value = i;
  }
#pragma omp target update from(constructed, copied, destroyed)
  for (const int value : seen) CHECK(value == 1021);
  CHECK(last.value == count - 1);
  CHECK(copied > 0 && constructed > 0 && destroyed == constructed + copied);
}
