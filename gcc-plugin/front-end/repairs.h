// SPDX-License-Identifier: GPL-3.0-or-later
// Rewrites valid directives that GCC parses, and then drops or crashes on.
#pragma once

#include "gcc-plugin/gcc.h"

namespace gangway::plugin {

// For a C or C++ function that has just been parsed.
void repair_directives(tree function);
// For every function at the end of its parsing, after the above; it acts on C++ templates.
void repair_template(tree function);
// Arranges for the rest, which is all that Fortran gets.  Called from plugin_init.
void repair_unit_once_parsed(bool has_plain_loops);

}  // namespace gangway::plugin
