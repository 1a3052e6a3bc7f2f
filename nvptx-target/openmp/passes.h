// SPDX-License-Identifier: GPL-3.0-or-later
// The passes for OpenMP regions that run as GCC expands them, on the library in device-lib/openmp.
// Each is in a file named after it, and leaves other regions as they are.
#pragma once

#include "nvptx-target/unit.h"

namespace gangway::openmp {

// Takes a region's general body if its callees need a team, and cuts the library down to what the
// region uses.
void bind_library(Unit& unit);

// Moves the variables that other threads may reach out of the stack, which is private to a thread.
void share_stacks(Unit& unit);

// Makes the region a kernel, and has the plan launch it with a block for each team.
void launch_teams(Unit& unit);

// Lets members compute the values that they would load from the initial thread's variables.
void forward_shared(Unit& unit);

// Lets threads join their parts of a reduction at the same time.
void join_reductions(Unit& unit);

}  // namespace gangway::openmp
