// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "nvptx-target/ir/ir.h"

namespace gangway::passes {

// Cuts each alloca that is only loaded and stored at constant offsets into slots that are accessed
// whole and with one type, and deletes those that are never read.
void split_slots(ir::Function& function);

}  // namespace gangway::passes
