// SPDX-License-Identifier: GPL-3.0-or-later WITH GCC-exception-3.1
// Right programs do read memory that nothing wrote: they copy a struct with its padding, they set
// a bit-field, and the compiler loads both arms of a choice.  What follows a load tells these from
// mistakes.
#pragma once

#include "libgomp-plugin/cpu/ptx/program.h"

namespace gangway::runtime::cpu {

enum class Use : std::uint8_t {
  optional,  // only where a predicate says so, or stored back around a bit-field
  copy,      // its bits are stored elsewhere
  essential,
};

// Follows the code in the order of its text, which is close enough.
Use use_of_loaded_value(const Instruction& load);

}  // namespace gangway::runtime::cpu
