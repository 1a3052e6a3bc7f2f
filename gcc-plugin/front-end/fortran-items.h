// SPDX-License-Identifier: GPL-3.0-or-later
// Clauses for which gfortran names the wrong memory.
#pragma once

#include "gcc-plugin/gcc.h"

namespace gangway::plugin {

void repair_fortran_items(tree* body);

// The descriptor that gfortran has made for the section that a clause names; null if none.
tree section_in(tree clause);
// For a component of deferred length, the hidden one that holds the length; else null.
tree length_of(tree string);

}  // namespace gangway::plugin
