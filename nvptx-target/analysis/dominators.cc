// SPDX-License-Identifier: GPL-3.0-or-later
#include "nvptx-target/analysis/dominators.h"

#include <algorithm>
#include <numeric>
#include <utility>

namespace gangway::analysis {

using ir::Block;

BlockLists::BlockLists(const ir::Function& function, const std::vector<Entry>& entries)
    : starts_(function.block_count() + 1), members_(entries.size()) {
  for (const Entry& entry : entries) starts_[entry.owner->id]++;
  std::partial_sum(starts_.begin(), starts_.end(), starts_.begin());
  for (std::size_t i = entries.size(); i-- > 0;)
    members_[--starts_[entries[i].owner->id]] = entries[i].member;
}

BlockLists predecessors(const ir::Function& function) {
  std::vector<BlockLists::Entry> edges;
  edges.reserve(2 * function.blocks.size());
  std::vector<const Block*> latest(function.block_count());
  for (Block* block : function.blocks)
    for (const Block* successor : block->successors())
      if (std::exchange(latest[successor->id], block) != block) edges.push_back({successor, block});
  return {function, edges};
}

std::vector<Block*> reverse_postorder(const ir::Function& function) {
  std::vector<Block*> order;
  std::vector<bool> seen(function.block_count());
  std::vector<std::pair<Block*, std::size_t>> path;
  order.reserve(function.blocks.size());
  path.reserve(function.blocks.size());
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
  // The ways up from a block's predecessors stop where they meet an earlier one, as a long chain of
  // `else if` would otherwise take quadratic time.
  std::vector<unsigned> passed_in(nodes_.size());
  unsigned search = 0;
  const auto meet = [&](Block* nearest, Block* from) {
    while (from != nearest && passed_in[from->id] != search) {
      Block*& later = rank(from) > rank(nearest) ? from : nearest;
      passed_in[later->id] = search;
      later = parent(later);
    }
    return nearest;
  };
  for (bool changed = true; changed;) {
    changed = false;
    for (const Block* block : order_) {
      search++;
      Block* nearest = nullptr;
      for (Block* from : predecessors(block))
        if (from == order_.front() || parent(from)) nearest = nearest ? meet(nearest, from) : from;
      changed |= nearest != parent(block);
      nodes_[block->id].parent = nearest;
    }
  }
  std::vector<BlockLists::Entry> tree(order_.size() - 1);
  for (std::size_t i = order_.size(); i-- > 1;) {
    tree[i - 1] = {parent(order_[i]), order_[i]};
    nodes_[parent(order_[i])->id].size += nodes_[order_[i]->id].size;
  }
  children_ = {function, tree};
  for (const Block* block : order_)
    for (unsigned next = nodes_[block->id].preorder + 1; const Block* child : children(block)) {
      nodes_[child->id].preorder = next;
      next += nodes_[child->id].size;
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

std::unordered_set<const Block*> Dominators::leading_to(std::vector<Block*> ends,
                                                        const Block* start) const {
  std::unordered_set<const Block*> found;
  while (!ends.empty()) {
    const Block* block = ends.back();
    ends.pop_back();
    if (found.insert(block).second && block != start)
      std::ranges::copy(predecessors(block), std::back_inserter(ends));
  }
  return found;
}

}  // namespace gangway::analysis
