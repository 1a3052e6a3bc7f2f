// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "gcc-plugin/gcc.h"

namespace gangway::plugin {

// For a variable that has just been declared.  The loops that destroy an array's elements have no
// block, which g++ crashes on at the end of a `target` region.
void give_destructor_a_block(tree variable);

}  // namespace gangway::plugin
