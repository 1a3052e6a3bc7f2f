// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <set>

#include "nvptx-target/ir/ir.h"

namespace gangway::passes {

// Replaces the calls of ir/complex-atomics.h, in a whole program.  Returns the functions whose code
// depends on the answer.
std::set<std::string> settle_complex_atomics(ir::Module& program);

}  // namespace gangway::passes
