// SPDX-License-Identifier: GPL-3.0-or-later
// Data clauses for which C or C++ names the wrong memory.
#pragma once

#include "gcc-plugin/gcc.h"

namespace gangway::plugin {

void repair_c_items(tree* body);

}  // namespace gangway::plugin
