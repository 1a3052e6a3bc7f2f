// SPDX-License-Identifier: GPL-3.0-or-later
// libdevice, in both precisions.  Element i of the result comes from elements i and n - 1 - i.
#include "math-functions.h"

#define KERNEL(kernel, type, value)                                     \
  extern "C" __global__ void kernel(const type* in, type* out, s64 n) { \
    const s64 i = blockIdx.x * blockDim.x + threadIdx.x;                \
    if (i < n) out[i] = value;                                          \
  }
#define OF_ONE(name, ...) \
  KERNEL(name##_f32, float, name(in[i])) KERNEL(name##_f64, double, name(in[i]))
#define OF_TWO(name, ...)                               \
  KERNEL(name##_f32, float, name(in[i], in[n - 1 - i])) \
  KERNEL(name##_f64, double, name(in[i], in[n - 1 - i]))

using s64 = long long;

MATH_FUNCTIONS(OF_ONE)
MATH_FUNCTIONS_OF_TWO(OF_TWO)
