// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "gcc-plugin/auto/candidates.h"

namespace gangway::plugin {

// A new function that runs a copy of a loop on what an argument block holds.
cgraph_node& copy_to_region(const Candidate& candidate, tree host_function, unsigned number);

// A slot of the argument block at `block`, as a value of this type.
tree slot_reference(tree block, std::size_t slot, tree type);

}  // namespace gangway::plugin
