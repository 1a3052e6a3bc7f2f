// SPDX-License-Identifier: GPL-3.0-or-later
// A loop with two back edges cannot be counted, and ptxas makes it two nested loops, in which the
// lanes of a warp wait for each other instead of meeting after each iteration.
#include <algorithm>

#include "nvptx-target/analysis/loops.h"
#include "nvptx-target/ir/edit.h"
#include "nvptx-target/passes/passes.h"

namespace gangway::passes {

using namespace ir;

namespace {

// GCC makes such a loop two as well: an inner one, whose test ends both, and one around it that
// only merges values.
bool is_split_in_two(const analysis::Loop& outer, const analysis::Loops& loops) {
  const Value* first = outer.header->first_ordinary();
  const analysis::Loop* inner = first->op == Op::jump ? loops.around(first->blocks[0]) : &outer;
  const auto is_outside = [&](const Block* block) { return !loops.contains(outer, block); };
  return inner != &outer && !inner->counted() &&
         std::ranges::any_of(inner->header->successors(), is_outside);
}

// Sends the inner loop's back edges to the outer header.
void rejoin(const analysis::Loop& outer, const analysis::Loop& inner) {
  // One block may be a latch of both.
  std::vector<Block*> back_edges = inner.latches;
  for (Block*& latch : back_edges) latch = split_edge(latch, inner.header);
  const std::vector<Value*> outer_phis = outer.header->phis();
  for (Value* phi : inner.header->phis()) {
    Value* first = phi->incoming(outer.header);
    phi->remove_incoming(outer.header);
    for (const std::vector<Block*>& blocks : {outer.entries, outer.latches})
      for (Block* from : blocks)
        phi->add_incoming(std::ranges::count(outer_phis, first) ? first->incoming(from) : first,
                          from);
    phi->move_before(outer.header->last());
  }
  for (Block* latch : back_edges) {
    for (Value* phi : outer_phis) phi->add_incoming(phi, latch);
    std::ranges::replace(latch->last()->blocks, inner.header, outer.header);
  }
}

bool rejoin_one(Function& function) {
  const analysis::Loops loops(function);
  const auto split = std::ranges::find_if(
      loops.all(), [&](const analysis::Loop* loop) { return is_split_in_two(*loop, loops); });
  if (split == loops.all().end()) return false;
  rejoin(**split, *loops.around((*split)->header->successors()[0]));
  return true;
}

}  // namespace

void merge_latches(Function& function) {
  while (rejoin_one(function)) {
  }
  const analysis::Loops loops(function);
  for (const analysis::Loop* loop : loops.all()) {
    if (loop->latches.size() == 1) continue;
    Builder builder(function.add_block());
    builder.location = loop->latches.back()->last()->location;
    for (Value* phi : loop->header->phis()) {
      Value* merged = builder.phi(phi->type);
      for (Block* latch : loop->latches) {
        merged->add_incoming(phi->incoming(latch), latch);
        phi->remove_incoming(latch);
      }
      phi->add_incoming(merged, builder.block());
    }
    builder.jump(loop->header);
    for (const Block* latch : loop->latches)
      std::ranges::replace(latch->last()->blocks, loop->header, builder.block());
  }
  simplify(function);
}

}  // namespace gangway::passes
