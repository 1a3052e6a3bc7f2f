// SPDX-License-Identifier: GPL-3.0-or-later
// The IR's text form, which objects store and people write.  docs/ir.md describes it.
#pragma once

#include <string>
#include <string_view>

#include "nvptx-target/ir/ir.h"

namespace gangway::ir {

std::string print(const Module& module);
std::string print(const Function& function);

// Raises CompileError, with `origin` and a line, for bad text or another IR version.
Module parse(std::string_view text, const std::string& origin);

}  // namespace gangway::ir
