// SPDX-License-Identifier: GPL-3.0-or-later
#include "nvptx-target/analysis/dominators.h"

#include <algorithm>

namespace gangway::analysis {

using ir::Block;

std::vector<std::vector<Block*>> predecessors(const ir::Function& function) {
  std::vector<std::vector<Block*>> result(function.block_count());
  for (Block* block : function.blocks)
    for (const Block* successor : block->successors()) {
      auto& list = result[successor->id];
      if (list.empty() || list.back() != block) list.push_back(block);
    }
  return result;
}

std::vector<Block*> reverse_postorder(const ir::Function& function) {
  std::vector<Block*> order;
  std::vector<bool> seen(function.block_count());
  std::vector<std::pair<Block*, std::size_t>> path;
  const auto enter = [&](Block* block) {
    if (seen[block->id]) return;
    seen[block->id] = true;
    path.emplace_back(block, block->successors().size());
  };
  enter(function.entry());
  while (!path.empty()) {
    auto& [block, left] = path.back();
    if (left > 0) {
      enter(block->successors()[--left]);
    } else {
      order.push_back(block);
      path.pop_back();
    }
  }
  std::ranges::reverse(order);
  return order;
}

// The iteration of Cooper, Harvey and Kennedy.
Dominators::Dominators(const ir::Function& function)
    : order_(reverse_postorder(function)),
      predecessors_(analysis::predecessors(function)),
      nodes_(function.block_count()) {
  for (unsigned i = 0; i < order_.size(); i++) nodes_[order_[i]->id].rank = i;
  for (bool changed = true; changed;) {
    changed = false;
    for (const Block* block : order_) {
      Block* nearest = nullptr;
      for (Block* from : predecessors(block))
        if (from == order_.front() || parent(from))
          nearest = nearest ? common(nearest, from) : from;
      changed |= nearest != parent(block);
      nodes_[block->id].parent = nearest;
    }
  }
  for (std::size_t i = order_.size(); i-- > 1;)
    nodes_[parent(order_[i])->id].size += nodes_[order_[i]->id].size;
  for (std::size_t i = 1; i < order_.size(); i++) {
    Node& above = nodes_[parent(order_[i])->id];
    const Node* elder = above.children.empty() ? nullptr : &nodes_[above.children.back()->id];
    nodes_[order_[i]->id].preorder = elder ? elder->preorder + elder->size : above.preorder + 1;
    above.children.push_back(order_[i]);
  }
}

bool Dominators::dominates(const Block* a, const Block* b) const {
  return nodes_[b->id].preorder - nodes_[a->id].preorder < nodes_[a->id].size;
}

Block* Dominators::common(Block* a, Block* b) const {
  while (a != b) {
    Block*& later = rank(a) > rank(b) ? a : b;
    later = parent(later);
  }
  return a;
}

}  // namespace gangway::analysis
