// SPDX-License-Identifier: GPL-3.0-or-later
// How a region's gangs, workers and lanes lie on the hardware.  A gang is usually a block, but
// where the program cannot tell, it may be a row of a block or a single thread.
#pragma once

#include "nvptx-target/reorg/launch.h"
#include "nvptx-target/reorg/threads.h"

namespace gangway::reorg {

struct Layout {
  // The function to make the kernel from.
  const ir::Function* source = nullptr;
  // Where axes.partitioned is not empty, a gang is smaller than a block.
  ir::AxisDimensions axes;
  // The new levels of the function's `loop`s, in the order of Loops::all(); none is sequential.
  std::vector<ir::Levels> levels;
  // The region is one loop, which cannot tell which gang runs an iteration.
  bool is_lone_loop = false;
  // It is a gang loop, and the number of gangs is ours to choose.
  bool has_lone_gang_loop = false;
  // One parallel loop, whose iterations may go to any thread of the grid.
  bool is_flat = false;
  // A flat loop with tiles in shared memory, and for the tensor cores the rows of one product.
  bool is_tiled = false;
  unsigned mma_rows = 0;
  unsigned min_capability = 0;
  // The program reads its own position, so each iteration must run where GCC would put it.
  bool is_pinned = false;
  bool has_one_gang = false;
  // Use this layout if this i1 of the plan is true; null in the last of several.
  ir::Value* condition = nullptr;
};

std::vector<Layout> choose_layouts(Unit& unit, ir::Function& function, HostView& host);

// Gives the loops of a copy of the layout's source their levels.
void apply_levels(ir::Function& function, const Layout& layout);

// Whether a function, or one that it calls, can tell which thread runs it.
bool reads_position(const ir::Module& module, ir::Function& function);

// The levels that may stand inside loops of these.
ir::Levels inside_of(ir::Levels levels);

}  // namespace gangway::reorg
