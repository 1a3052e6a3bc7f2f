// SPDX-License-Identifier: GPL-3.0-or-later
// Directives inside a lambda.  GCC has them go through the closure: it merges an OpenMP region's
// clauses with its own for the captures, which libgomp rejects, and other clauses name variables
// that the body does not use.  Here the lambda becomes a function with ordinary references.
#pragma once

#include "gcc-plugin/gcc.h"

namespace gangway::plugin {

// Keeps C++ from giving a lambda's regions clauses for its closure.  Called from plugin_init.
void disguise_lambdas();
// For each function as it ends.
void end_disguise(tree function);

// If the function is a lambda's and has device directives, gives it a variable for each capture.
void bypass_closure(tree function);

// For an OpenACC data construct, whose clauses hold for the regions of the lambdas in it too.
void show_clauses_to_lambdas(tree data);
// Whether the current function is such a lambda, and the variable is in such a clause.
bool is_mapped_around_lambda(tree variable);

}  // namespace gangway::plugin
