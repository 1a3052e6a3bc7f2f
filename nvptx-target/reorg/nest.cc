// SPDX-License-Identifier: GPL-3.0-or-later
#include "nvptx-target/reorg/nest.h"

#include <algorithm>

#include "nvptx-target/analysis/aliasing.h"
#include "nvptx-target/reorg/reorg.h"

namespace gangway::reorg {

using namespace ir;
using analysis::Loop;

Nest::Nest(const Function& function, const analysis::Loops& loops)
    : function_(&function), loops_(&loops) {
  // `kernels` code runs once, so only a lone loop can use several gangs.
  const bool runs_once = function.construct == Construct::kernels;
  const Levels allowed = function.construct == Construct::serial ? 0
                         : runs_once                             ? workers | lanes
                                                                 : all_levels;
  std::map<const Loop*, Levels> left{{nullptr, allowed}};
  for (const Loop* loop : loops.all()) {
    Levels own = loop->is_parallel() ? loop->counted()->loop.levels : 0;
    if (own == gangs && runs_once) own = workers;
    levels_[loop] = own & left[loop->parent];
    left[loop] = left[loop->parent] & inside_of(levels_[loop]);
  }
}

Levels Nest::all_used() const {
  Levels all = 0;
  for (const auto& [loop, levels] : levels_) all |= levels;
  return all;
}

Nest::LoopList Nest::inside(const Loop* loop) const {
  LoopList result;
  for (const Loop* child : loop ? loop->children : loops_->all()) {
    if (child->parent != loop) continue;
    std::ranges::copy(levels(child) ? LoopList{child} : inside(child), std::back_inserter(result));
  }
  return result;
}

Nest::LoopList Nest::innermost() const {
  LoopList result;
  std::ranges::copy_if(loops_->all(), std::back_inserter(result),
                       [&](const Loop* loop) { return levels(loop) && inside(loop).empty(); });
  return result;
}

unsigned Nest::depth(const Loop* from) const {
  unsigned deepest = 0;
  for (const Loop* loop : inside(from)) deepest = std::max(deepest, 1 + depth(loop));
  return deepest;
}

bool Nest::is_lone_loop() const {
  const LoopList tops = outermost();
  if (tops.size() != 1 || tops[0]->parent || loops_->is_irreducible()) return false;
  const Loop& loop = *tops[0];
  if (levels(&loop) & gangs) return true;
  for (const Value* value : function_->instructions()) {
    if (loops_->contains(loop, value) || !analysis::writes_memory(*value)) continue;
    // Each gang would join its start value again.
    const auto is_total = [&](const Value* part) {
      return part->op == Op::reduce && part->combiner == value->combiner &&
             starts_at_identity(*part, loop);
    };
    if (value->op != Op::combine ||
        !std::all_of(value->operands().begin() + 1, value->operands().end(), is_total))
      return false;
  }
  return !writes_shared_variable(loop, *loops_) &&
         std::ranges::all_of(loop.header->phis(), [&](const Value* reduce) {
           return is_only_combined(*reduce, *loops_);
         });
}

}  // namespace gangway::reorg
