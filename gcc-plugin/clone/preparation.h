// SPDX-License-Identifier: GPL-3.0-or-later
// Settles, in a function's GIMPLE, whatever depends on where it runs.
#pragma once

#include "gcc-plugin/trees.h"

namespace gangway::plugin {

// Which side of each on_device guard a copy keeps.
enum class Expansion : bool { by_gcc, lowered };

// Makes the current function, a fresh clone, into device code.
void prepare_for_device(Expansion expansion);

// Takes the guarded device code out of a host function.
void drop_device_code(cgraph_node& node);

}  // namespace gangway::plugin
