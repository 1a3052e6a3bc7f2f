// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <optional>

#include "nvptx-target/unit.h"

namespace gangway::passes {

// The diagnostics for the first thing that `function` can reach in `module` and a device cannot do.
std::optional<std::string> find_obstacle(const ir::Function& function, const ir::Module& module,
                                         const Program& program);

}  // namespace gangway::passes
