// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "gcc-plugin/gcc.h"

namespace gangway::plugin {

// Mends, in the current function, what GCC gets wrong as it expands OpenMP's loops, and the host
// gets away with.
void repair_expansion();

// Under a static schedule with chunks, GCC converts a pointer's variable step in the midst of
// adding it.  That is not GIMPLE, and may crash the host's optimiser too.
opt_pass* make_pointer_steps_pass();

}  // namespace gangway::plugin
