// SPDX-License-Identifier: GPL-3.0-or-later
#include <unistd.h>

static int identity(void) {
  return getpid();  // { dg-error {'getpid' has no code for the device, whose C library lacks it} }
}

int main(void) {
  int id = 0;
#pragma omp target map(id)
  id = identity();  // { dg-message {in 'identity', called from here} }
  return id;
}
