// SPDX-License-Identifier: GPL-3.0-or-later
// A region finds the section that a data construct around it names, wherever that starts.  In C and
// C++, GCC sees to this only for plain arrays, and for a pointer that points into its section.
#pragma once

#include "gcc-plugin/gcc.h"

namespace gangway::plugin {

void inherit_sections(tree* body);

}  // namespace gangway::plugin
