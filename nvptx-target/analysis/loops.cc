// SPDX-License-Identifier: GPL-3.0-or-later
#include "nvptx-target/analysis/loops.h"

#include <algorithm>

namespace gangway::analysis {

using ir::Block;

bool Loop::encloses(const Loop* inner) const {
  while (inner && inner != this) inner = inner->parent;
  return inner != nullptr;
}

std::vector<ir::Value*> Loop::instructions() const {
  std::vector<ir::Value*> result;
  for (const Block* block : blocks)
    for (ir::Value* instruction : *block) result.push_back(instruction);
  return result;
}

// An outer header comes first in reverse postorder, so an inner loop claims its blocks last.
Loops::Loops(const ir::Function& function)
    : dominators_(function), innermost_(function.block_count()) {
  for (Block* block : dominators_.order()) {
    Loop loop;
    for (Block* from : dominators_.predecessors(block)) {
      if (!dominators_.is_reachable(from)) continue;
      const bool is_latch = dominators_.dominates(block, from);
      (is_latch ? loop.latches : loop.entries).push_back(from);
      is_irreducible_ |= !is_latch && dominators_.rank(from) >= dominators_.rank(block);
    }
    if (loop.latches.empty()) continue;
    loop.header = block;
    loop.parent = around(block);
    collect(*all_.emplace_back(&storage_.emplace_back(std::move(loop))));
  }
}

void Loops::collect(Loop& loop) {
  if (loop.parent) loop.parent->children.push_back(&loop);
  const auto claim = [&](Block* block) {
    if (innermost_[block->id] == &loop || !dominators_.is_reachable(block)) return;
    innermost_[block->id] = &loop;
    loop.blocks.push_back(block);
  };
  claim(loop.header);
  const bool is_counted = loop.counted();
  for (Block* block : is_counted ? std::vector{loop.header->successors()[0]} : loop.latches)
    claim(block);
  for (std::size_t i = 1; i < loop.blocks.size(); i++) {
    const Block* block = loop.blocks[i];
    for (Block* next : is_counted ? dominators_.children(block) : dominators_.predecessors(block))
      claim(next);
  }
  std::ranges::sort(loop.blocks, {}, [&](const Block* block) { return dominators_.rank(block); });
}

std::vector<Loop*> Loops::within(const Loop& outer) const {
  std::vector<Loop*> result;
  for (const Block* block : outer.blocks)
    if (around(block)->header == block) result.push_back(around(block));
  return result;
}

bool stays_in_gang(const Loop& loop) {
  const ir::Levels levels = loop.counted()->loop.levels;
  return levels ? !(levels & ir::level(ir::gang)) : nearest_parallel(loop.parent) != nullptr;
}

Loop* nearest_parallel(Loop* loop) {
  while (loop && !loop->is_parallel()) loop = loop->parent;
  return loop;
}

Loop* Loops::parallel_around(const Block* block) const { return nearest_parallel(around(block)); }

}  // namespace gangway::analysis
