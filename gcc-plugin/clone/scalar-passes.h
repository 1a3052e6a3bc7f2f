// SPDX-License-Identifier: GPL-3.0-or-later
// Runs GCC's passes on the current function, outside GCC's own pipeline.
#pragma once

#include "gcc-plugin/trees.h"

namespace gangway::plugin {

// With -fdump-tree-all, the dump gangway_device shows the GIMPLE after each of these passes.
void register_device_dump();

// The options for the device's copy of a function: optimising at any -O level, and with the
// meaning that the user's flags give the code.
tree device_options(tree decl);

// Runs `step` as a pass, so that GCC does the TODO_* work that it returns.
void run_as_pass(const std::function<unsigned()>& step);

void run_scalar_passes();

}  // namespace gangway::plugin
