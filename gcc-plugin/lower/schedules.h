// SPDX-License-Identifier: GPL-3.0-or-later
// The schedule of the OpenMP loops that GCC expands for the device.  Where the program leaves it
// open, GCC gives each thread one block of iterations, so that neighbouring threads touch distant
// memory.  The device gets a copy of the construct with `schedule(static, 1)`.
#pragma once

#include "gcc-plugin/gimple/statements.h"

namespace gangway::plugin {

// Guards each outermost construct that has an open schedule with its copy, and widens indexes.
void guard_schedules(gimple_seq* body);

}  // namespace gangway::plugin
