// SPDX-License-Identifier: GPL-3.0-or-later
// The passes by name, as the pipeline, gangway-opt and the dump options know them.
#pragma once

#include "nvptx-target/unit.h"

namespace gangway {

// Runs a pass on a unit, or on each of its functions, unless the options turn it off.  An unknown
// name is a CompileError.
void run_pass(Unit& unit, std::string_view name);

// A line for each name that can be run, dumped or disabled.
std::string list_passes();

// Raises CompileError for an unknown name among the options' dumps and disabled passes.
void check_pass_names(const Options& options);

}  // namespace gangway
