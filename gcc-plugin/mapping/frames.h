// SPDX-License-Identifier: GPL-3.0-or-later
// GCC keeps the variables that internal procedures share with their host in one structure, the
// frame.  A region of the host that names any of them maps it whole, beside the variables
// themselves.  One in an internal procedure maps only the pointer to it.
#pragma once

#include "gcc-plugin/gcc.h"

namespace gangway::plugin {

// Whether it is the place of one of those variables.
bool is_in_frame(tree node);

// For any statement.  A region gets the frame only if it needs that, and then as a private copy if
// the procedures that it calls only read scalars.
void repair_frame(gimple* statement);

}  // namespace gangway::plugin
