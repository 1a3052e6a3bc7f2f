// SPDX-License-Identifier: GPL-3.0-or-later
// Which memory a region's code can reach.
#pragma once

#include "nvptx-target/ir/ir.h"

namespace gangway::analysis {

// Whether every address comes from a parameter, a variable or the stack, and no inline assembly
// has an effect.  A pointer that was loaded may lead to managed or pinned memory, which the host
// sees too.
bool is_self_contained(const ir::Module& module);

}  // namespace gangway::analysis
