// SPDX-License-Identifier: GPL-3.0-or-later
// The size of a block's box of iterations, each thread's share of it, and how tiles lie in memory.
#pragma once

#include "nvptx-target/reorg/reference-groups.h"

namespace gangway::reorg {

class TileShape {
 public:
  // `mma_rows` is 8 or 16 for the tensor cores, which dictate a thread's share, or else 0.
  TileShape(const ReferenceGroups& found, unsigned mma_rows);

  unsigned threads = 0;
  std::array<unsigned, 3> extent{};  // by TileAxis
  // A thread's iterations are all the pairs of these, counted from its first one.
  std::array<std::vector<unsigned>, 2> offsets;

  [[nodiscard]] std::size_t copies() const {
    return offsets[x_axis].size() * offsets[y_axis].size();
  }
  [[nodiscard]] unsigned offset_of_copy(std::size_t copy, TileAxis axis) const;
  ir::Value* first_offset(ir::Builder& builder, ir::Value* thread, TileAxis axis) const;

  struct Storage {
    std::array<unsigned, 3> strides;  // in elements
    std::uint64_t bytes;
  };
  [[nodiscard]] Storage storage(const ReferenceGroup& group) const;

 private:
  // Adds to an axis's first offset `scale` times some bits of the thread's number.
  struct Field {
    unsigned divisor;
    unsigned modulus;
    unsigned scale;
  };
  // Spreads `count` threads, from those with `divisor` up, along an axis, with `copies` each that
  // come in runs of `run`.
  void spread(TileAxis axis, unsigned divisor, unsigned count, unsigned copies, unsigned run);
  void repeat_for_warps(TileAxis axis, unsigned divisor, unsigned count);

  bool uses_mma_;
  std::array<std::vector<Field>, 2> fields_;
};

}  // namespace gangway::reorg
