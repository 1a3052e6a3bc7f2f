// SPDX-License-Identifier: GPL-3.0-or-later
// A region with `self` runs on the host, with the host's value of a scalar that is also present.
// { dg-require-effective-target gcc-14 }
#include "check.h"

static int value = 1;

static int seen(int on_host) {
  int result[1];
#pragma acc kernels self(on_host) copyout(result)
  result[0] = value;
  return result[0];
}

int main(void) {
#pragma acc enter data copyin(value)
  value = 2;
  CHECK(seen(1) == 2 && seen(0) == 1);
}
