// SPDX-License-Identifier: GPL-3.0-or-later
// Builds the table of image/counterparts.h.
#pragma once

#include "nvptx-target/ir/ir.h"

namespace gangway {

inline constexpr const char* counterparts_symbol = "gangway_counterparts";

// Replaces the program's `counterpart` globals by the table, and gives its entries' host keys.
std::vector<std::string> gather_counterparts(ir::Module& program);
// Once that is done.
bool has_counterpart(const ir::Module& program, const std::string& symbol);

}  // namespace gangway
