// SPDX-License-Identifier: GPL-3.0-or-later
// Questions and changes that several steps share.
#pragma once

#include <cstddef>

#include "nvptx-target/analysis/loops.h"
#include "nvptx-target/ir/builder.h"

namespace gangway::polyhedral {

void replace_operand(ir::Value* user, const ir::Value* old, ir::Value* replacement);

// The same offsets, from another base.
ir::Value* rebased(ir::Builder& builder, ir::Value* pointer, ir::Value* base);

// Room for `size` bytes of an array, which start `first` bytes from its base.
struct ArrayCopy {
  ir::Value* memory;  // the allocation
  ir::Value* start;   // where those bytes go, as far from a multiple of `align` as the original's
  ir::Value* base;    // stands for the array's
};
ArrayCopy allocate_copy(ir::Builder& builder, ir::Op allocation, ir::Value* base, ir::Value* first,
                        ir::Value* size, std::int64_t align = alignof(std::max_align_t));

// Whether a plan can compute all of these from its arguments and the host's memory.
bool is_known_to_plan(std::vector<ir::Value*> values);
// Whether only a plan can run it.
bool is_for_host(const ir::Value& instruction);

bool calls_parallel_routine(const ir::Function& function, const ir::Module& module);

// Puts a new block on the one edge into a loop, and returns its jump.
ir::Value* add_preheader(const analysis::Loop& loop);

// Gives a counted loop a twin, which runs instead unless `condition` holds.  `entry` is the jump
// of its preheader.  Returns the twin's header.
ir::Block* add_twin(const analysis::Loop& loop, ir::Value* entry, ir::Value* condition);

// Gives each iteration its own instance of a stack variable that only the loop accesses.
void make_private(ir::Value* slot, const ir::Value& loop, const analysis::Loops& loops);

bool has_constant_steps(const ir::Value& loop);
// Both are for a builder in the loop's body.
ir::Value* iterations_done(const ir::Value& loop, std::size_t dimension, ir::Builder& builder);
ir::Value* is_last_iteration(const ir::Value& loop, ir::Builder& builder);

// Computes a value again at the builder, in front of a loop; null if it changes in the loop.
ir::Value* compute_before(const analysis::Loop& loop, const analysis::Loops& loops,
                          ir::Value* value, ir::Builder& builder);

}  // namespace gangway::polyhedral
