// SPDX-License-Identifier: GPL-3.0-or-later WITH GCC-exception-3.1
// The table by which device code follows a pointer that the host has made to a function, or to a
// type's table of functions.  This is C, as the device's search is.
#pragma once

#include <stdint.h>

struct GangwayCounterpart {
  uint64_t host;  // the runtime adds the symbol's address, and sorts the entries by this
  uint64_t bytes;
  uint64_t device;
};

// Its entries follow it.
struct GangwayCounterparts {
  uint64_t count;
};
