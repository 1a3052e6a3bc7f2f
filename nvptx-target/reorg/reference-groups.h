// SPDX-License-Identifier: GPL-3.0-or-later
// Which references of a flat loop are worth a tile in shared memory.  A block then takes a
// rectangle of two of the loop's dimensions, x and y, and perhaps a stretch of an inner sequential
// loop, k.
//
// A reference gets a tile if
//   - it is in the inner loop and depends on k and only one of x and y, so that a whole row or
//     column of the block reads the same element (reuse); or
//   - there is no inner loop, and it is contiguous along y while the lanes go along x (coalescing).
#pragma once

#include <optional>

#include "nvptx-target/analysis/loop-traffic.h"

namespace gangway::reorg {

enum TileAxis : unsigned { x_axis, y_axis, k_axis };

struct ReferenceGroup {
  // What the tile holds: a load, or a factor of a matrix product.  Any thread can compute it for
  // any iteration.
  ir::Value* value;
  // Neighbouring threads fetch neighbours along the first.
  std::array<TileAxis, 2> axes;

  [[nodiscard]] bool has(TileAxis axis) const { return axes[0] == axis || axes[1] == axis; }
};

struct ReferenceGroups {
  std::array<std::size_t, 2> dimensions{};  // of x and y
  const analysis::Loop* inner = nullptr;
  std::vector<ReferenceGroup> groups;
  // If the inner loop is nothing but sum = fma(a(y, k), b(k, x), sum) in f64: a, then b.
  std::vector<ReferenceGroup> factors;
  // A comparison of x with y that is the predicate of the groups' loads, as in a triangular nest.
  ir::Value* guard = nullptr;
};

std::optional<ReferenceGroups> find_reference_groups(const analysis::Loop& loop,
                                                     const analysis::Loops& loops);

// Rewrites the function's one parallel loop, given that each dimension has at least two iterations,
// so that more of its references can have tiles.
void prepare_for_tiles(ir::Function& function);

// One line for each reference, for dumps.
std::string describe(const ReferenceGroups& found, const analysis::Loop& loop,
                     const analysis::Loops& loops);

}  // namespace gangway::reorg
