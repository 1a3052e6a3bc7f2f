// SPDX-License-Identifier: GPL-3.0-or-later
// The reorg stage assigns threads: it turns what every gang runs into what every thread runs.
// reorg.cc gives the order of its passes, each of which is in a file named after it.
#pragma once

#include "nvptx-target/reorg/launch.h"
#include "nvptx-target/reorg/layout.h"

namespace gangway::reorg {

// Replaces each `dispatch` of the plan by the launch of a kernel.
void reorganize(Unit& unit);

// Gives levels to the independent loops whose directive names none.  Runs before inlining, while a
// routine's loops are still bound by its level.
void assign_levels(Unit& unit);

// Merges parallel loops that are perfectly nested, so that threads can be spread over all of them.
void collapse_nests(ir::Function& function);

// Gives the kernel its levels and axis dimensions, and each routine that it calls a copy with its
// own.  Returns those functions, the kernel last.
std::vector<ir::Function*> record_axes(Launch& launch, const Layout& layout);

// Moves the variables that several threads share out of the stack.
void place_storage(Launch& launch, const std::vector<ir::Function*>& functions);

// Makes code that one thread should run safe for its whole group to run.
void neuter(ir::Function& function, ir::Module& module);

// Implements `combine`.
void lower_combines(Launch& launch, ir::Function& function, const Layout& layout);

// Splits each parallel loop among its threads, and joins their partial results.
void partition_loops(Launch& launch, ir::Function& function, const Layout& layout);
// For a finished kernel: lets a warp's lanes write the members of each other's structures.
void transpose_writes(Unit& unit);

// Whether a loop's iterations may write a variable that they share.
bool writes_shared_variable(const analysis::Loop& loop, const analysis::Loops& loops);

// Whether a value is a parameter that serves only as the address of `combine`s.
bool is_result_parameter(const ir::Value& value);

// Whether a loop's `reduce` starts at a value that any number of gangs may each join in.
bool starts_at_identity(const ir::Value& reduce, const analysis::Loop& loop);

// Whether a value reaches nothing but `combine`, so that any number of gangs may each give one.
bool is_only_combined(const ir::Value& reduce, const analysis::Loops& loops);

}  // namespace gangway::reorg
