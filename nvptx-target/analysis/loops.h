// SPDX-License-Identifier: GPL-3.0-or-later
// A function's natural loops, as they were when this was made.
#pragma once

#include <deque>

#include "nvptx-target/analysis/dominators.h"

namespace gangway::analysis {

struct Loop {
  ir::Block* header = nullptr;
  Loop* parent = nullptr;
  std::vector<Loop*> children;
  // In reverse postorder, the header and the inner loops' blocks included.  A counted loop also
  // has the blocks that leave it only to trap.
  std::vector<ir::Block*> blocks;
  std::vector<ir::Block*> entries;  // the header's predecessors outside
  std::vector<ir::Block*> latches;  // and inside

  // The `loop` instruction, or null.
  [[nodiscard]] ir::Value* counted() const {
    return header->last()->op == ir::Op::loop ? header->last() : nullptr;
  }
  [[nodiscard]] bool is_parallel() const {
    return counted() && counted()->loop.order == ir::LoopAttributes::Order::independent;
  }
  // Whether `inner` is this loop or lies in it; null is the function's top level.
  [[nodiscard]] bool encloses(const Loop* inner) const;
  [[nodiscard]] std::vector<ir::Value*> instructions() const;
};

class Loops {
 public:
  explicit Loops(const ir::Function& function);
  Loops(const Loops&) = delete;
  Loops& operator=(const Loops&) = delete;

  [[nodiscard]] const Dominators& dominators() const { return dominators_; }
  // Each loop stands before those that it holds.
  [[nodiscard]] const std::vector<Loop*>& all() const { return all_; }
  // The part of all() that a loop encloses.
  [[nodiscard]] std::vector<Loop*> within(const Loop& outer) const;
  // The innermost loop around a block, or null.
  [[nodiscard]] Loop* around(const ir::Block* block) const {
    return block && block->id < innermost_.size() ? innermost_[block->id] : nullptr;
  }
  [[nodiscard]] Loop* parallel_around(const ir::Block* block) const;
  [[nodiscard]] bool contains(const Loop& loop, const ir::Block* block) const {
    return loop.encloses(around(block));
  }
  [[nodiscard]] bool contains(const Loop& loop, const ir::Value* value) const {
    return contains(loop, value->block());
  }
  // Whether some cycle is no natural loop, so that a block outside all loops may still run twice.
  [[nodiscard]] bool is_irreducible() const { return is_irreducible_; }

 private:
  void collect(Loop& loop);

  Dominators dominators_;
  std::deque<Loop> storage_;
  std::vector<Loop*> all_;
  std::vector<Loop*> innermost_;
  bool is_irreducible_ = false;
};

// Whether a parallel loop cannot be split among gangs, so that it may as well run in order.
bool stays_in_gang(const Loop& loop);

// The nearest parallel loop that is `loop` or holds it.
Loop* nearest_parallel(Loop* loop);

}  // namespace gangway::analysis
