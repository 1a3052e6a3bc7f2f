// SPDX-License-Identifier: GPL-3.0-or-later
// Fortran's `enter data` and `exit data`, in either model.
#pragma once

#include "gcc-plugin/gcc.h"

namespace gangway::plugin {

// Makes the two map and unmap the same memory, and none of the stack.
void repair_lasting_data(gimple_seq body);

}  // namespace gangway::plugin
