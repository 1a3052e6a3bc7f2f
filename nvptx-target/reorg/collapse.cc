// SPDX-License-Identifier: GPL-3.0-or-later
#include <algorithm>

#include "nvptx-target/analysis/aliasing.h"
#include "nvptx-target/ir/edit.h"
#include "nvptx-target/passes/passes.h"
#include "nvptx-target/reorg/reorg.h"

namespace gangway::reorg {
namespace {

using namespace ir;
using analysis::Loop;

// The outer body must be one block that computes values, the inner loop, and a jump back.
bool is_perfect_nest(const Loop& outer, const analysis::Loops& loops,
                     analysis::Aliasing& aliasing) {
  if (!outer.is_parallel() || outer.children.size() != 1) return false;
  const Loop& inner = *outer.children.front();
  if (!inner.is_parallel() || outer.blocks.size() != inner.blocks.size() + 3 ||
      outer.counted()->loop.gang_chunk || inner.counted()->loop.gang_chunk ||
      inner.header->successors()[1]->first()->op != Op::jump ||
      inner.entries.front()->last()->op != Op::jump)
    return false;
  const auto varies = [&](const Value* value) { return loops.contains(outer, value); };
  if (std::ranges::any_of(inner.counted()->operands(), varies) ||
      writes_shared_variable(inner, loops))
    return false;

  const std::vector<Value*> inside = inner.instructions();
  for (Value* value : *inner.entries.front()) {
    const auto overwrites = [&](Value* other) {
      return analysis::writes_memory(*other) && aliasing.may_overlap(value, other);
    };
    const bool can_repeat =
        value->op == Op::load
            ? analysis::is_plain(*value) && std::ranges::none_of(inside, overwrites)
            : value->is(OpInfo::pure) || value->op == Op::jump;
    if (!can_repeat) return false;
  }

  // Each outer reduction must do nothing but run through an inner one.
  const std::vector<Value*> totals = outer.header->phis();
  return totals.size() == inner.header->phis().size() &&
         std::ranges::all_of(totals, [&](Value* total) {
           const Value* part = total->incoming(outer.latches.front());
           return part->block() == inner.header && part->op == Op::reduce &&
                  part->combiner == total->combiner &&
                  part->incoming(inner.entries.front()) == total &&
                  std::ranges::count_if(total->users(), varies) == 1;
         });
}

void merge(const Loop& outer, const Loop& inner) {
  Value* loop = outer.counted();
  Value* old = inner.counted();
  const auto first_dimension = std::ssize(dimensions_of(*loop));
  for (Value* operand : old->operands()) loop->add_operand(operand);
  loop->loop.levels |= old->loop.levels;
  loop->loop.tile.clear();

  // The inner loop's body becomes the rest of the outer one's.
  Block* after = old->blocks[1];
  for (Value* total : outer.header->phis()) {
    Value* part = total->incoming(outer.latches.front());
    total->remove_incoming(outer.latches.front());
    total->add_incoming(part->incoming(inner.latches.front()), outer.latches.front());
    part->replace_with(total);
  }
  for (Value* index : *inner.header) {
    if (index == old) break;
    index->immediate += first_dimension;
    index->move_before(loop);
  }
  std::ranges::replace(inner.latches.front()->last()->blocks, inner.header, after);
  keep_only_successor(inner.header, old->blocks[0]);
}

}  // namespace

void collapse_nests(Function& function) {
  while (true) {
    const analysis::Loops loops(function);
    analysis::Aliasing aliasing(function);
    std::vector<const Loop*> nests;
    for (const Loop* loop : loops.all())
      if ((nests.empty() || !nests.back()->encloses(loop)) &&
          is_perfect_nest(*loop, loops, aliasing))
        nests.push_back(loop);
    if (nests.empty()) return;
    for (const Loop* nest : nests) merge(*nest, *nest->children.front());
    passes::simplify(function);
  }
}

}  // namespace gangway::reorg
