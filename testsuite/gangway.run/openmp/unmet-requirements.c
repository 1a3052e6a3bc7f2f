// SPDX-License-Identifier: GPL-3.0-or-later
// A program that requires what no device has finds none, and runs on the host.
// { dg-require-effective-target gcc-13 }
// { dg-option-sets "-O0" "-O2 -flto" }
// { dg-warning {on the host, .*unified_shared_memory} 0 }
// { dg-warning {on the host, .*reverse_offload} 0 }
// { dg-set-target-env-var OMP_TARGET_OFFLOAD default }
// { dg-no-launch }
#include <omp.h>

#include "check.h"

#pragma omp requires unified_shared_memory, reverse_offload

int main(void) {
  int values[2] = {0, 0}, *unmapped = values;
#pragma omp target
  {
    unmapped[0] = 7;
#pragma omp target device(ancestor : 1)
    unmapped[1] = 8;
  }
  CHECK(omp_get_num_devices() == 0 && values[0] == 7 && values[1] == 8);
}
