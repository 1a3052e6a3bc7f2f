// SPDX-License-Identifier: GPL-3.0-or-later
// The lanes of a warp keep their private arrays element by element in turn, as the hardware does
// on the stack, so that their accesses at one subscript are contiguous.
#pragma once

#include "nvptx-target/ir/ir.h"

namespace gangway::reorg {

// A thread's variable, `instance` times `stride` bytes into an area that holds nothing else.
struct PrivateArray {
  ir::Value* start;  // that `offset`
  ir::Value* instance;
  ir::Value* stride;
};

// Does nothing unless all accesses are in sight and of one size.  It may add loops.
void interleave(const PrivateArray& array, const ir::Module& module);

}  // namespace gangway::reorg
