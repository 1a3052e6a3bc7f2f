// SPDX-License-Identifier: GPL-3.0-or-later
// The only code that a declared variable's initializer runs is a call, for its empty base.
#include "check.h"

#pragma omp declare target
struct Base {};
struct Derived : Base {
  int value;
};
bool was_called;
Base make_base() {
  was_called = true;
  return {};
}
Derived derived{make_base(), 1};
#pragma omp end declare target

int main() {
  int seen = 0;
#pragma omp target map(from : seen)
  seen = was_called ? derived.value : 0;
  CHECK(seen == 1);
}
