// SPDX-License-Identifier: GPL-3.0-or-later
// Default sizes apply to the levels that a region uses, and gang(static:) deals out chunks.
// { dg-options "-fopenacc-dim=5:3" }
// { dg-final { scan-trace {gangs=5 workers=3 } } }
#include "check.h"

int main(void) {
  int owner[40], once = 0;
#pragma acc parallel copyout(owner)
#pragma acc loop gang(static : 2)
  for (int i = 0; i < 40; i++) {
#pragma acc loop worker
    for (int j = 0; j < 1; j++) owner[i] = __builtin_goacc_parlevel_id(0);
  }
  for (int i = 0; i < 40; i++) CHECK(owner[i] == i / 2 % 5);

#pragma acc parallel copy(once)
#pragma acc loop vector
  for (int i = 0; i < 40; i++) {
#pragma acc atomic
    once++;
  }
  CHECK(once == 40);
}
