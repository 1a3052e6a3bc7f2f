// SPDX-License-Identifier: GPL-3.0-or-later
// A routine reads a constant table that is in no `declare` directive.
#include "check.h"

static const int primes[] = {2, 3, 5, 7};

#pragma acc routine seq
int prime(int i) { return primes[i]; }

int main(void) {
  int sum = 0;
#pragma acc parallel loop reduction(+ : sum) copyin(primes)
  for (int i = 0; i < 4; i++) sum += prime(i) * primes[3 - i];
  CHECK(sum == 58);
}
