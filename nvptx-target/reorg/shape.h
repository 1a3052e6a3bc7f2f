// SPDX-License-Identifier: GPL-3.0-or-later
// The shape of a flat loop's cells.  The iteration space is cut into boxes, the cells; a few
// threads share each, and every thread may run several of its iterations at once.
#pragma once

#include "nvptx-target/analysis/loop-traffic.h"
#include "nvptx-target/ir/edit.h"

namespace gangway::reorg {

struct Shape {
  struct Side {
    std::size_t dimension;
    unsigned threads = 1;
    unsigned copies = 1;
    // A thread's iterations are neighbours, so that they can share loads.  Otherwise threads take
    // turns, so that each access of a warp is contiguous.
    bool has_runs = true;
  };
  // Neighbouring threads, and then neighbouring cells, go along the first side.
  std::vector<Side> sides;

  [[nodiscard]] unsigned threads() const;
  [[nodiscard]] unsigned copies() const;
};

// How badly a warp's accesses scatter if its lanes go along a dimension; negative if most are
// contiguous.
double scatter(const analysis::LoopTraffic& traffic, std::size_t dimension);
// The dimension with the least scatter, or of equals the innermost.
std::size_t lane_dimension(const analysis::Loop& loop, const analysis::LoopTraffic& traffic);

Shape choose_shape(const analysis::Loop& loop, const analysis::LoopTraffic& traffic,
                   unsigned block_threads);

// How many of a vector loop's iterations each lane should run at once.
unsigned vector_loop_copies(const analysis::Loop& loop, const analysis::LoopTraffic& traffic,
                            unsigned vector_length);

// If iterations whose numbers are `distance` apart differ only in the first dimension: by how much.
std::optional<std::int64_t> layers_apart(const std::vector<ir::Dimension>& dimensions,
                                         unsigned distance);

}  // namespace gangway::reorg
