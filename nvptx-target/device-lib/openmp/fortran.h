// SPDX-License-Identifier: GPL-3.0-or-later WITH GCC-exception-3.1
// Defines a routine together with its Fortran spellings.  Those end in `_`, take their arguments by
// reference, and have a twin that ends in `_8_` for 64-bit integers.
#pragma once

#include <climits>

namespace gangway::openmp {

inline int clamped(long value) {
  return value > INT_MAX ? INT_MAX : value < INT_MIN ? INT_MIN : static_cast<int>(value);
}

}  // namespace gangway::openmp

#define ROUTINE(TYPE, NAME, VALUE)           \
  extern "C" TYPE NAME() { return (VALUE); } \
  extern "C" TYPE NAME##_() { return (VALUE); }

// The function's body follows.
#define ROUTINE_OF_INT(TYPE, NAME, PARAMETER)                                                     \
  extern "C" TYPE NAME(int);                                                                      \
  extern "C" TYPE NAME##_(const int* value) { return NAME(*value); }                              \
  extern "C" TYPE NAME##_8_(const long* value) { return NAME(gangway::openmp::clamped(*value)); } \
  extern "C" TYPE NAME(PARAMETER)
