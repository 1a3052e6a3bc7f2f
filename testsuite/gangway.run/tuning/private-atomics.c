// SPDX-License-Identifier: GPL-3.0-or-later
// Atomics that a block gathers first: in a whole window, in and beyond a window, and in registers.
// { dg-final { scan-ptx {red\.shared\.add\.u32} } }
// { dg-final { scan-ptx {red\.shared\.add\.f64} } }
#include "check.h"

enum { N = 20011, BINS = 3001 };
static int key[N], low[16], own[N], seen[N];
static double weight[BINS];

int main(void) {
  static int expected_low[16];
  static double expected_weight[BINS];
  long total = 5;
  long expected_total = 5;
  for (int i = 0; i < N; i++) {
    key[i] = i * 7919 % BINS;
    expected_low[key[i] & 15]++;
    expected_weight[key[i]] += i;
    expected_total += key[i];
  }

#pragma acc parallel loop copyin(key) copy(low, weight, total)
  for (int i = 0; i < N; i++) {
    const int k = key[i];
#pragma acc atomic
    low[k & 15]++;
#pragma acc atomic
    weight[k] += i;
#pragma acc atomic
    total += k;
  }
  for (int i = 0; i < 16; i++) CHECK(low[i] == expected_low[i]);
  for (int i = 0; i < BINS; i++) CHECK(weight[i] == expected_weight[i]);
  CHECK(total == expected_total);

  // An iteration that reads its own update back must see it at once.
#pragma acc parallel loop copy(own, seen)
  for (int i = 0; i < N; i++) {
    const int place = i * 7 % N;
#pragma acc atomic
    own[place] += i;
    seen[i] = own[place];
  }
  for (int i = 0; i < N; i++) CHECK(seen[i] == i);
}
