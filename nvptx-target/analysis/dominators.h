// SPDX-License-Identifier: GPL-3.0-or-later
// The shape of a function's control flow, as it was when this was made.
#pragma once

#include <vector>

#include "nvptx-target/ir/ir.h"

namespace gangway::analysis {

// For each block id, its distinct predecessors.
std::vector<std::vector<ir::Block*>> predecessors(const ir::Function& function);

// The reachable blocks in reverse postorder.  A first successor comes before a second, so a
// counted loop's blocks stand between its header and its exit.
std::vector<ir::Block*> reverse_postorder(const ir::Function& function);

class Dominators {
 public:
  explicit Dominators(const ir::Function& function);

  [[nodiscard]] const std::vector<ir::Block*>& order() const { return order_; }
  [[nodiscard]] const std::vector<ir::Block*>& predecessors(const ir::Block* block) const {
    return predecessors_[block->id];
  }
  [[nodiscard]] bool is_reachable(const ir::Block* block) const {
    return block->id < nodes_.size() && nodes_[block->id].rank != unreached;
  }
  // A block's place in order().
  [[nodiscard]] unsigned rank(const ir::Block* block) const { return nodes_[block->id].rank; }
  [[nodiscard]] ir::Block* parent(const ir::Block* block) const { return nodes_[block->id].parent; }
  [[nodiscard]] const std::vector<ir::Block*>& children(const ir::Block* block) const {
    return nodes_[block->id].children;
  }
  // A block dominates itself.
  [[nodiscard]] bool dominates(const ir::Block* a, const ir::Block* b) const;
  // The nearest block that dominates both.
  [[nodiscard]] ir::Block* common(ir::Block* a, ir::Block* b) const;

 private:
  static constexpr unsigned unreached = ~0U;
  struct Node {
    unsigned rank = unreached;
    ir::Block* parent = nullptr;
    std::vector<ir::Block*> children;
    // The node's place in a preorder of the tree, and how many places its subtree takes.
    unsigned preorder = 0;
    unsigned size = 1;
  };

  std::vector<ir::Block*> order_;
  std::vector<std::vector<ir::Block*>> predecessors_;
  std::vector<Node> nodes_;
};

}  // namespace gangway::analysis
