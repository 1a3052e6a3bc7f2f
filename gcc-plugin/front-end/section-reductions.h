// SPDX-License-Identifier: GPL-3.0-or-later
// OpenACC's reductions on arrays and sections, which GCC's C and C++ parse and do little else for.
#pragma once

#include "gcc-plugin/gcc.h"

namespace gangway::plugin {

// In the body of a function that has just been parsed, puts each on a loop, makes its base a plain
// variable, and adds the `copy` clause that it implies.
void repair_section_reductions(tree* body);

}  // namespace gangway::plugin
