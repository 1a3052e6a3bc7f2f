// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <cstddef>
#include <string>

namespace gangway::ir {

// In statements of GIMPLE or instructions of the IR.  Code of this size takes minutes and gigabytes
// to build, and more again for the driver to compile.
inline constexpr std::size_t max_operations = 1'000'000;

inline std::string too_many_operations() {
  return "this is more than " + std::to_string(max_operations) +
         " operations for the device, counting those that are inlined; split it up";
}

}  // namespace gangway::ir
