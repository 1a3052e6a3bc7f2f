// SPDX-License-Identifier: GPL-3.0-or-later WITH GCC-exception-3.1
// What the parts of the device's services share.
#pragma once

#include "nvptx-target/image/services-block.h"

#pragma omp declare target

static inline struct GangwayServices* services(void) {
  struct GangwayServices* block;
  __asm__("ld.const.u64 %0, [gangway_environment+8];" : "=r"(block));
  return block;
}

#pragma omp end declare target
