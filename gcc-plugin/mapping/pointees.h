// SPDX-License-Identifier: GPL-3.0-or-later
// Variables that stand for an object, and of which GCC gives the device only the pointer or only
// some members: associate names, Fortran's scalar pointers, `this`, and structures whose members
// a clause names.
#pragma once

#include "gcc-plugin/gcc.h"

namespace gangway::plugin {

// For one of a scalar or a structure, which is a pointer to its selector.
bool is_associate_name(tree variable);

// Makes the directives of a function map those objects.  An associate name stays firstprivate if
// it is for a scalar that the region does not assign.
void map_pointees(gimple_seq* body);

}  // namespace gangway::plugin
