// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "gcc-plugin/translate/unit.h"

namespace gangway::plugin {

// Gives a global, whose size is set, the bytes and relocations of a constant initializer.
void initialize(ir::Global& global, tree value, Unit& unit);

}  // namespace gangway::plugin
