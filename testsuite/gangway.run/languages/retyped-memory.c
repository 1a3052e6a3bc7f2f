// SPDX-License-Identifier: GPL-3.0-or-later
// The last store to a place gives it its type, so stores of two types keep their order.
#include "check.h"

#pragma acc routine seq
__attribute__((noipa)) static void fill(int* flag, float* values, int n) {
  for (int i = 0; i < n; i++) {
    *flag = 1;
    values[i] = 42;
  }
}

int main(void) {
  union {
    int flag;
    float value;
  } word;
#pragma acc serial copyout(word)
  fill(&word.flag, &word.value, 1);
  CHECK(word.value == 42);
}
