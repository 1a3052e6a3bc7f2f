// SPDX-License-Identifier: GPL-3.0-or-later
// Reductions on arrays and sections.  In OpenACC, GCC's C and C++ parse them and do little else.
#pragma once

#include "gcc-plugin/gcc.h"

namespace gangway::plugin {

// In the body of a function that has just been parsed, puts each of OpenACC's on a loop, makes its
// base a plain variable, and adds the `copy` clause that it implies.  In both models, has the host
// compute the bounds that it maps.
void repair_section_reductions(tree* body);

}  // namespace gangway::plugin
