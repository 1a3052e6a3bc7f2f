// SPDX-License-Identifier: GPL-3.0-or-later
// { dg-options "-O2" }
#include <openacc.h>

#include "check.h"

// The host's assembler never sees this.
#pragma acc routine seq nohost
int multiply_add(int a, int b) {
  unsigned lane = 99;
  __asm__ volatile("mov.u32 %0, %%laneid;" : "=r"(lane));
  __asm__("mad.lo.s32 %0, %0, %[factor], %2;" : "+r"(a) : [factor] "r"(b), "n"(1000));
  return lane < 32 ? a : -1;
}

int main(void) {
  int products[64];
#pragma acc parallel loop copyout(products)
  for (int i = 0; i < 64; i++)
    products[i] = acc_on_device(acc_device_nvidia) ? multiply_add(i, 3) : 0;
  for (int i = 0; i < 64; i++) CHECK(products[i] == 3 * i + 1000);
}
