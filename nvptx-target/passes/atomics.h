// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "nvptx-target/unit.h"

namespace gangway::passes {

// Rewrites an atomic operation that PTX lacks in terms of others, and returns true if it did.
bool legalize_atomic(Unit& unit, ir::Value* value);

}  // namespace gangway::passes
