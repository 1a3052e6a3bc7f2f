// SPDX-License-Identifier: GPL-3.0-or-later
// C++ variables in a `declare` directive that get their first value as the program starts.  Only
// the host runs that code, so the device's copy has to be taken from the host's.
#pragma once

#include "gcc-plugin/gcc.h"

namespace gangway::plugin {

// If the current function is the one that initialises a unit's variables, and it sets such a one,
// has it show the runtime all that the unit declares, before and after.
void announce_constructed_variables(gimple_seq body);

}  // namespace gangway::plugin
