// SPDX-License-Identifier: GPL-3.0-or-later
// Rewrites valid C and C++ directives that GCC 12 parses, and then drops or crashes on.
#pragma once

#include "gcc-plugin/gcc.h"

namespace gangway::plugin {

// For a function that has just been parsed.
void repair_directives(tree function);
// For every function at the end of its parsing, after the above; it acts on C++ templates.
void repair_template(tree function);

}  // namespace gangway::plugin
