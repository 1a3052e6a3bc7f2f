// SPDX-License-Identifier: GPL-3.0-or-later WITH GCC-exception-3.1
// What the parts of the device's services share.
#pragma once

#include <stddef.h>

#include "nvptx-target/image/services-block.h"

#pragma omp declare target

// NOLINTNEXTLINE(modernize-redundant-void-arg): C reads this too
static inline struct GangwayServices* services(void) {
  struct GangwayServices* block;
  __asm__("ld.const.u64 %0, [gangway_environment+8];" : "=r"(block));
  return block;
}

// What `%s` prints for a pointer, and how much of it.  With a precision, the string need not end in
// a null character.
static inline const char* or_null_text(const char* text) { return text ? text : "(null)"; }
static inline size_t most_bytes(int precision) {
  return precision < 0 ? SIZE_MAX : (size_t)precision;
}

#pragma omp end declare target
