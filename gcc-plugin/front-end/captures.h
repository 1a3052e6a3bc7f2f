// SPDX-License-Identifier: GPL-3.0-or-later
// Directives inside a lambda.
#pragma once

#include "gcc-plugin/gcc.h"

namespace gangway::plugin {

// For a function, or null.
bool is_lambda(tree function);

// C++ merges the clauses of a lambda's OpenMP regions with its own for the closure, which libgomp
// rejects.  This has it take lambdas for other member functions.  Called from plugin_init.
void disguise_lambdas();
// For each function as it ends.
void end_disguise(tree function);

// For an OpenACC data construct, whose clauses hold for the regions of the lambdas in it too.
void show_clauses_to_lambdas(tree data);
// Whether the current function is such a lambda, and the variable is in such a clause.
bool is_mapped_around_lambda(tree variable);

}  // namespace gangway::plugin
