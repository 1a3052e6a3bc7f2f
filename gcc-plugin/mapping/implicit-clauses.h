// SPDX-License-Identifier: GPL-3.0-or-later
// The data clauses that GCC adds, for the variables that a region uses and does not name.
#pragma once

#include "gcc-plugin/gimple/clauses.h"

namespace gangway::plugin {

// Called from plugin_init, since only the gimplifier knows which OpenACC clauses it adds.
void watch_implicit_clauses();
// The variable that GCC added the clause for; null for a clause of the program's.
tree implicit_variable(tree clause);

// Corrects those of a function's OpenACC regions.
void repair_implicit_clauses(gimple_seq body);

}  // namespace gangway::plugin
