// SPDX-License-Identifier: GPL-3.0-or-later
// Changes to loops that several steps make.
#pragma once

#include "nvptx-target/analysis/loops.h"
#include "nvptx-target/ir/builder.h"

namespace gangway::polyhedral {

void replace_operand(ir::Value* user, const ir::Value* old, ir::Value* replacement);

// Puts a new block on the one edge into a loop, and returns its jump.
ir::Value* add_preheader(const analysis::Loop& loop);

// Gives a counted loop a twin, which runs instead unless `condition` holds.  `entry` is the jump
// of its preheader.  Returns the twin's header.
ir::Block* add_twin(const analysis::Loop& loop, ir::Value* entry, ir::Value* condition);

// Gives each iteration its own instance of a stack variable that only the loop accesses.
void make_private(ir::Value* slot, const ir::Value& loop, const analysis::Loops& loops);

// Computes a value again at the builder, in front of a loop; null if it changes in the loop.
ir::Value* compute_before(const analysis::Loop& loop, const analysis::Loops& loops,
                          ir::Value* value, ir::Builder& builder);

// For each block id, whether a `ret` can follow it.
std::vector<bool> blocks_that_return(const ir::Function& function,
                                     const analysis::Dominators& dominators);

}  // namespace gangway::polyhedral
