// SPDX-License-Identifier: GPL-3.0-or-later
// What --param=openacc-kernels=decompose has made of `kernels` regions.
#pragma once

#include "gcc-plugin/gcc.h"

namespace gangway::plugin {

// GCC cuts a region into parts, and gives device memory to every variable that it declares.  This
// returns a variable that only one part uses to that part, which spares storing its last value.
void localize_variables_of_parts(gimple* statement);

}  // namespace gangway::plugin
