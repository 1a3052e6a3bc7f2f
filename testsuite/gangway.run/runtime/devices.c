// SPDX-License-Identifier: GPL-3.0-or-later
// Each device has its own memory and variables, and can be shut down and started again.
// { dg-set-target-env-var GANGWAY_CPU_DEVICES 3 }
#include <openacc.h>

#include "check.h"

int counter = 10;
#pragma acc declare copyin(counter)

static int bump(int amount) {
  int now;
#pragma acc serial present(counter) copyout(now) async
  now = counter += amount;
#pragma acc wait
  return now;
}

int main(void) {
  const int devices = acc_get_num_devices(acc_device_nvidia);
  for (int start = 0; start < 2; start++) {
    for (int round = 1; round <= 2; round++)
      for (int device = 0; device < devices; device++) {
        acc_set_device_num(device, acc_device_nvidia);
        CHECK(bump(device + 1) == 10 + round * (device + 1));
      }
    const size_t memory = acc_get_property(0, acc_device_nvidia, acc_property_memory);
    CHECK(memory > 0 && acc_get_property(0, acc_device_nvidia, acc_property_free_memory) <= memory);
    CHECK(acc_get_property_string(0, acc_device_nvidia, acc_property_name) != NULL);
    CHECK(acc_malloc(2 * memory) == NULL && acc_malloc(-1) == NULL);
    acc_shutdown(acc_device_nvidia);
  }
}
