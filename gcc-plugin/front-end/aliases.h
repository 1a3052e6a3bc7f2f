// SPDX-License-Identifier: GPL-3.0-or-later
// Variables that only stand for a part of another object: a lambda's captures, structured bindings,
// the members of anonymous unions, common blocks and equivalences, and those of *this in clauses.
// A clause names the variable while the body goes through that object, so the clause does nothing.
#pragma once

#include "gcc-plugin/gcc.h"

namespace gangway::plugin {

// Has device directives use ordinary references in their place.  In Fortran only OpenMP's regions
// need that, and OpenACC's get the whole of parts that overlap.
void replace_aliases(tree* body);

}  // namespace gangway::plugin
