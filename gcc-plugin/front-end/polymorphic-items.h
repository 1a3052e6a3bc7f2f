// SPDX-License-Identifier: GPL-3.0-or-later
// Fortran's `class` objects in data clauses.
#pragma once

#include "gcc-plugin/front-end/expressions.h"

namespace gangway::plugin {

// The `class` variable that a sharing clause's item stands for; null if none.
tree polymorphic_variable(tree item);

// gfortran maps only the container in OpenMP, and takes an array for a scalar in OpenACC.  A data
// directive is left to map the object, and a region to name the container, which it is then passed
// by value.  `before` gets what has to run ahead of the directive.
void map_polymorphic_items(tree directive, Block& before);

}  // namespace gangway::plugin
