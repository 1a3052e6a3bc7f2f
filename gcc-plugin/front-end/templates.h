// SPDX-License-Identifier: GPL-3.0-or-later
// GCC drops, or crashes on, some directives and clauses as it instantiates a C++ template.  They
// pass through that in the guise of others.
#pragma once

#include "gcc-plugin/gcc.h"

namespace gangway::plugin {

// For a template that has just been parsed, or instantiated in part.
void disguise_directives(tree function);
// For a function that is about to be compiled.
void restore_directives(tree function);

}  // namespace gangway::plugin
