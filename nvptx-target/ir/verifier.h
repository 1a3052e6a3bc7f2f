// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <string_view>

#include "nvptx-target/ir/ir.h"

namespace gangway::ir {

// Checks the rules of ir.h and opcodes.def.  Raises InternalError, which names `stage`, the
// function and the instruction.
void verify(const Function& function, std::string_view stage);
void verify(const Module& module, std::string_view stage);

}  // namespace gangway::ir
