// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "nvptx-target/ir/ir.h"

namespace gangway::passes {

// A simpler value that equals the instruction, built in front of it if need be; the instruction
// itself if it was changed in place; or null.
ir::Value* fold(ir::Value* instruction);

}  // namespace gangway::passes
