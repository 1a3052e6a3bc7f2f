// SPDX-License-Identifier: GPL-3.0-or-later
// The shape of a function's control flow, as it was when this was made.
#pragma once

#include <span>
#include <unordered_set>
#include <vector>

#include "nvptx-target/ir/ir.h"

namespace gangway::analysis {

using Blocks = std::span<ir::Block* const>;

// A list of blocks for each block of a function.
class BlockLists {
 public:
  struct Entry {
    const ir::Block* owner;
    ir::Block* member;
  };
  BlockLists() = default;
  // Each list keeps the order of its entries.
  BlockLists(const ir::Function& function, const std::vector<Entry>& entries);

  Blocks operator[](const ir::Block* owner) const {
    return {members_.data() + starts_[owner->id], members_.data() + starts_[owner->id + 1]};
  }

 private:
  std::vector<unsigned> starts_;
  std::vector<ir::Block*> members_;
};

// Each block's distinct predecessors.
BlockLists predecessors(const ir::Function& function);

// The reachable blocks in reverse postorder.  A first successor comes before a second, so a
// counted loop's blocks stand between its header and its exit.
std::vector<ir::Block*> reverse_postorder(const ir::Function& function);

class Dominators {
 public:
  explicit Dominators(const ir::Function& function);

  [[nodiscard]] const std::vector<ir::Block*>& order() const { return order_; }
  [[nodiscard]] Blocks predecessors(const ir::Block* block) const { return predecessors_[block]; }
  [[nodiscard]] bool is_reachable(const ir::Block* block) const {
    return block->id < nodes_.size() && nodes_[block->id].rank != unreached;
  }
  // A block's place in order().
  [[nodiscard]] unsigned rank(const ir::Block* block) const { return nodes_[block->id].rank; }
  [[nodiscard]] ir::Block* parent(const ir::Block* block) const { return nodes_[block->id].parent; }
  [[nodiscard]] Blocks children(const ir::Block* block) const { return children_[block]; }
  // A block dominates itself.
  [[nodiscard]] bool dominates(const ir::Block* a, const ir::Block* b) const;
  // The nearest block that dominates both.
  [[nodiscard]] ir::Block* common(ir::Block* a, ir::Block* b) const;
  // The blocks on all paths to `ends`, followed back as far as `start`, if there is one.
  [[nodiscard]] std::unordered_set<const ir::Block*> leading_to(
      std::vector<ir::Block*> ends, const ir::Block* start = nullptr) const;

 private:
  static constexpr unsigned unreached = ~0U;
  struct Node {
    unsigned rank = unreached;
    ir::Block* parent = nullptr;
    // The node's place in a preorder of the tree, and how many places its subtree takes.
    unsigned preorder = 0;
    unsigned size = 1;
  };

  std::vector<ir::Block*> order_;
  BlockLists predecessors_;
  BlockLists children_;
  std::vector<Node> nodes_;
};

}  // namespace gangway::analysis
