// SPDX-License-Identifier: GPL-3.0-or-later WITH GCC-exception-3.1
#include "nvptx-target/image/counterparts.h"

// The link defines it.
extern struct GangwayCounterparts gangway_counterparts;

#pragma omp declare target

// Any address that is not in the table stays as it is.
void* gangway_counterpart(void* pointer) {
  const uint64_t address = (uint64_t)pointer;
  const struct GangwayCounterpart* first = (const void*)(&gangway_counterparts + 1);
  uint64_t count = gangway_counterparts.count;
  if (count == 0) return pointer;
  while (count > 1) {
    const uint64_t half = count / 2;
    if (first[half].host <= address) first += half;
    count -= half;
  }
  const uint64_t offset = address - first->host;
  return offset < first->bytes ? (void*)(first->device + offset) : pointer;
}

#pragma omp end declare target
