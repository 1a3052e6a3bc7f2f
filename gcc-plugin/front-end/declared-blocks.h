// SPDX-License-Identifier: GPL-3.0-or-later
// gfortran drops `device_resident` of a common block, and does not tell regions of a module's
// `acc declare` for one.  They would take its scalars for firstprivate.
#pragma once

#include "gcc-plugin/gcc.h"

namespace gangway::plugin {

// Finds those directives in the source, once the unit is parsed.
void declare_common_blocks();
// gfortran has the main program allocate what its modules declare, which may be there already.
void allow_resident_members(tree directive);

// Whether a variable is a member of a common block, for which this unit has such a directive.
bool is_declared_member(tree variable);
// For a member that comes from a module, a condition: whether that module's unit has one.  Null for
// any other variable.
tree is_declared_by_module(tree variable);

}  // namespace gangway::plugin
