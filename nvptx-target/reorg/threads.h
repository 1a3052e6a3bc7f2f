// SPDX-License-Identifier: GPL-3.0-or-later
// All that follows from a function's axis dimensions: who a thread is, who leads, and how threads
// wait for and talk to each other.  A block is one thread or a whole number of warps, and a vector
// is a power of two below a warp or a whole number of warps.
#pragma once

#include "nvptx-target/analysis/loops.h"
#include "nvptx-target/ir/builder.h"

namespace gangway::reorg {

inline constexpr ir::Levels gangs = ir::level(ir::gang);
inline constexpr ir::Levels workers = ir::level(ir::worker);
inline constexpr ir::Levels lanes = ir::level(ir::vector);

// Op::shuffle or Op::shuffle_xor, for a value of any type.
ir::Value* shuffle(ir::Builder& builder, ir::Op op, ir::Value* value, ir::Value* lane,
                   ir::Value* mask);

// The value of a reduction: one part, or the two of a complex product.
struct Partial {
  ir::Op combiner;
  std::vector<ir::Value*> parts;
};
Partial identity_like(ir::Builder& builder, const Partial& model);
Partial join(ir::Builder& builder, const Partial& a, const Partial& b);
Partial choose(ir::Builder& builder, ir::Value* condition, const Partial& a, const Partial& b);
// Each lane of the mask gets the total of its `width` neighbours.
Partial reduce_in_warp(ir::Builder& builder, ir::Value* mask, unsigned width, Partial mine);

class Threads {
 public:
  Threads(const ir::AxisDimensions& axes, ir::Module& module) : axes_(axes), module_(module) {}

  // A group is the set of axes along which threads run the same code: none, the lanes of one
  // worker, or the whole block.  This is the group inside `loop`, or at the top level for null.
  [[nodiscard]] ir::Levels group_in(const analysis::Loop* loop) const;
  [[nodiscard]] ir::Levels whole_block() const;

  // A thread's number among those along some axes, and how many there are: i64 if the gang axis is
  // among them, else i32.
  ir::Value* position(ir::Builder& builder, ir::Levels axes) const;
  ir::Value* extent(ir::Builder& builder, ir::Levels axes) const;
  ir::Value* is_leader(ir::Builder& builder, ir::Levels group) const;

  // All threads of the group must reach these together.
  void synchronize(ir::Builder& builder, ir::Levels group) const;
  ir::Value* broadcast(ir::Builder& builder, ir::Levels group, ir::Value* leaders_value) const;
  // Every thread gets the same total, joined in a fixed order.
  Partial reduce(ir::Builder& builder, ir::Levels group, Partial mine) const;

 private:
  [[nodiscard]] unsigned most_threads(ir::Levels group) const;
  ir::Value* lane_mask(ir::Builder& builder, ir::Levels group) const;
  ir::Value* exchange_slot(ir::Builder& builder, ir::Value* warp, std::size_t part) const;
  ir::Value* first_warp(ir::Builder& builder, ir::Levels group) const;

  ir::AxisDimensions axes_;
  ir::Module& module_;
};

}  // namespace gangway::reorg
