// SPDX-License-Identifier: GPL-3.0-or-later
// Directives that GCC would compile wrongly, and that no repair can mend.
#pragma once

#include "gcc-plugin/gcc.h"

namespace gangway::plugin {

// Gives a `sorry` for each.  It runs ahead of the repairs.
void refuse_wrong_directives(tree* body);

}  // namespace gangway::plugin
