// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "nvptx-target/ir/ir.h"

namespace gangway::passes {

// Replaces the calls of ir/complex-atomics.h, in a whole program.
void settle_complex_atomics(ir::Module& program);

}  // namespace gangway::passes
