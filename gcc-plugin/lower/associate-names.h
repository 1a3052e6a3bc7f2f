// SPDX-License-Identifier: GPL-3.0-or-later
// Fortran's associate names for scalars and structures.  Each is a pointer to its selector, and GCC
// gives the device that pointer in place of the selector.
#pragma once

#include "gcc-plugin/gcc.h"

namespace gangway::plugin {

bool is_associate_name(tree variable);

// For any statement: makes its clauses map the selectors.  It leaves firstprivate only a scalar
// that the region does not assign.
void map_selectors(gimple* statement);

}  // namespace gangway::plugin
