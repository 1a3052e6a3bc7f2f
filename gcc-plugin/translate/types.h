// SPDX-License-Identifier: GPL-3.0-or-later
// How GCC's types are held in the IR's.
#pragma once

#include "gcc-plugin/trees.h"

namespace gangway::plugin {

// Raised for what a device cannot do.  The statement becomes an `unsupported` instruction, which is
// an error only if a region can reach it.
class Unsupported : public std::runtime_error {
 public:
  using runtime_error::runtime_error;
};

// A value that GIMPLE can hold in a register is one IR value for each of its parts: two for a
// complex number, and one for each element of a vector.
using Parts = std::vector<ir::Value*>;

struct Shape {
  tree part;  // a scalar type
  unsigned count;
};
Shape shape_of(tree type);

// Whether it has just one part.  Arguments and results of other types go through memory.
bool is_scalar(tree type);

// A float that the device has no arithmetic for, such as long double; it is held as an integer.
bool is_opaque_float(tree type);
// Raises Unsupported for such a float.
void require_arithmetic(tree type);

// For a scalar.  A register holds a one-bit unsigned type as i1, and any other integer extended
// from its precision to its size.  A call passes nothing narrower than i32.
ir::Type register_type(tree type);
ir::Type memory_type(tree type);
ir::Type passed_type(tree type);

}  // namespace gangway::plugin
