// SPDX-License-Identifier: GPL-3.0-or-later
// Long chains of small regions keep their order and their arguments, whether or not they repeat.
// { dg-set-target-env-var GANGWAY_CHAIN 1 }
#include "check.h"

enum { n = 40 };
static unsigned first[n], second[n];

static void mix(unsigned* to, const unsigned* from, unsigned amount) {
#pragma acc parallel loop present(to [0:n], from [0:n])
  for (int i = 0; i < n; i++) to[i] = from[(i + 1) % n] * 3 + amount;
}

// The amounts repeat with this period.
static void run(int steps, unsigned period) {
  static unsigned expected;
  for (int step = 0; step < steps; step++) {
    mix(second, first, step % period);
    mix(first, second, 1);
    expected = (expected * 3 + step % period) * 3 + 1;
  }
#pragma acc update self(first)
  CHECK(first[0] == expected && first[n - 1] == expected);
}

int main(void) {
#pragma acc data copyin(first, second)
  for (int round = 0; round < 2; round++) {
    run(61, 1);
    run(103, 3);
    // More batches than the runtime remembers.
    if (round == 0) run(1100, 1100);
  }
}
