// SPDX-License-Identifier: GPL-3.0-or-later
// Rewrites what gfortran expands array statements to, where that would keep their loops in order or
// give up memory that is the host's.
#pragma once

#include "gcc-plugin/gcc.h"

namespace gangway::plugin {

// For the body of the current function.  It acts on device code, and with `has_plain_loops` on
// `maxval` and `minval` anywhere.
void rewrite_array_statements(tree* body, bool has_plain_loops);

}  // namespace gangway::plugin
