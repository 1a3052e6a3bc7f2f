// SPDX-License-Identifier: GPL-3.0-or-later
// gfortran takes `depend`, and in GCC 12 `has_device_addr`, on a combined `target` construct, and
// leaves no trace of them.  So they are looked for in the source.
#pragma once

#include "gcc-plugin/front-end/expressions.h"

namespace gangway::plugin {

// For any directive.  `before` gets what has to run ahead of it.
void make_up_for_dropped_clauses(tree region, Block& before);

}  // namespace gangway::plugin
