// SPDX-License-Identifier: GPL-3.0-or-later
// C++ variables in a `declare` directive that get their first value as the program starts.  A
// device gets a copy of what the host has computed.  But addresses cannot be copied, so in OpenMP,
// if a variable of the unit can hold one, each device runs those initializers itself.
#pragma once

#include "gcc-plugin/gcc.h"

namespace gangway::plugin {

// For each declaration, as it ends.  GCC is going to join all initializers in one function, with no
// sign of which code is whose.
void label_initializer(tree declaration);

// Once the unit is parsed.
void share_initializers();

// Whether a device is to run this function, which initializes the unit's variables.
bool is_device_initializer(tree function);

}  // namespace gangway::plugin
