// SPDX-License-Identifier: GPL-3.0-or-later
// An OpenACC region finds the section that a data construct around it names, wherever that starts.
// In C and C++, GCC sees to this only for plain pointers with one subscript, and for plain arrays.
#pragma once

#include "gcc-plugin/gcc.h"

namespace gangway::plugin {

void inherit_sections(tree* body);

}  // namespace gangway::plugin
