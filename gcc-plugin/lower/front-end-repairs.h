// SPDX-License-Identifier: GPL-3.0-or-later
// Rewrites valid C and C++ directives that GCC 12 parses, and then crashes on in its gimplifier.
#pragma once

#include "gcc-plugin/gcc.h"

namespace gangway::plugin {

// For a function that has just been parsed.
void repair_directives(tree function);

}  // namespace gangway::plugin
