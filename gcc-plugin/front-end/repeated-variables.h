// SPDX-License-Identifier: GPL-3.0-or-later
// GCC crashes on a variable that an OpenMP construct's clauses name twice, where its front end has
// not noticed.
#pragma once

#include "gcc-plugin/gcc.h"

namespace gangway::plugin {

// Two `map` clauses for all of a variable become one.  Any other pair is an error.
void merge_repeated_variables(tree* body);

}  // namespace gangway::plugin
