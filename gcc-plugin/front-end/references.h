// SPDX-License-Identifier: GPL-3.0-or-later
// Data clauses on C++ references to pointers, and on members that are references.  Each version of
// GCC has its own clauses for them, and its own faults.
#pragma once

#include "gcc-plugin/gcc.h"

namespace gangway::plugin {

// For a device directive.
void repair_references(tree directive);

}  // namespace gangway::plugin
