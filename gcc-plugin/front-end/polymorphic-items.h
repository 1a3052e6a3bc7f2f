// SPDX-License-Identifier: GPL-3.0-or-later
// Fortran's `class` objects in data clauses.
#pragma once

#include "gcc-plugin/front-end/expressions.h"

namespace gangway::plugin {

// The `class` variable that a sharing clause's item stands for; null if none.
tree polymorphic_variable(tree item);

// By the descriptors that gfortran has made for sections of `class` arrays: their containers.
using PolymorphicSections = std::unordered_map<tree, tree>;
PolymorphicSections polymorphic_sections(tree body);

// gfortran maps only the container in OpenMP, and takes an array for a scalar in OpenACC.  A data
// directive is left to map the object, and a region to name the container, which it is then passed
// by value.  For a part of an array, it takes the declared type's size.  `before` gets what has to
// run ahead of the directive.
void map_polymorphic_items(tree directive, const PolymorphicSections& sections, Block& before);

}  // namespace gangway::plugin
