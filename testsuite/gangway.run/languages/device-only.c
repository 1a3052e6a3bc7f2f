// SPDX-License-Identifier: GPL-3.0-or-later
// What differs from the host: `declare variant`, and variables of the device's own.
// { dg-option-sets "-O0" "-O2" }
#include <omp.h>

#include "check.h"

#pragma omp declare target
int counter = 5;
int* counter_address = &counter;
#pragma omp end declare target

int linked[4] = {1, 2, 3, 4};
#pragma omp declare target link(linked)

static int on_nvptx(void) { return 1; }
static int on_any_device(void) { return 2; }
static int on_host(void) { return 3; }

#pragma omp declare variant(on_nvptx) match(device = {arch(nvptx)})
static int by_architecture(void) { return 0; }

#pragma omp declare variant(on_any_device) match(device = {kind(nohost)})
#pragma omp declare variant(on_host) match(device = {kind(host)})
static int by_kind(void) { return 0; }

int main(void) {
  int architecture = -1;
  int kind = -1;
  int is_host = -1;
#pragma omp target map(from : architecture, kind, is_host) map(linked)
  {
    architecture = by_architecture();
    kind = by_kind();
    is_host = omp_is_initial_device();
    *counter_address += linked[2]++;
  }
  CHECK(architecture == 1 && kind == 2 && !is_host);
  CHECK(by_architecture() == 0 && by_kind() == 3);
  CHECK(counter == 5 && linked[2] == 4);
#pragma omp target update from(counter)
  CHECK(counter == 8);
}
