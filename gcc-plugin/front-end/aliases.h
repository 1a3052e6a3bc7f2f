// SPDX-License-Identifier: GPL-3.0-or-later
// Variables that only stand for a part of another object: a lambda's captures, structured bindings,
// the members of anonymous unions, common blocks and equivalences, and those of *this in clauses.
// A clause names the variable while the body goes through that object, so the clause does nothing.
#pragma once

#include "gcc-plugin/gcc.h"

namespace gangway::plugin {

// C++ gives each `shared` clause an alias of its own for a member, which nothing declares or uses.
// The region may be a template's.
void drop_shared_aliases(tree region);

// For a member of *this, or a variable that stands for one, its field; else null.
tree own_member(tree item);

// Has device directives use ordinary references in their place.  In Fortran only OpenMP's regions
// need that, and OpenACC's get the whole of parts that overlap.
void replace_aliases(tree* body);

}  // namespace gangway::plugin
