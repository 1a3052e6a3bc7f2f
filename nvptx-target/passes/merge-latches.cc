// SPDX-License-Identifier: GPL-3.0-or-later
// A loop with two back edges cannot be counted, and ptxas makes it two nested loops, in which the
// lanes of a warp wait for each other instead of meeting after each iteration.
#include <algorithm>

#include "nvptx-target/analysis/loops.h"
#include "nvptx-target/ir/builder.h"
#include "nvptx-target/passes/passes.h"

namespace gangway::passes {

using namespace ir;

void merge_latches(Function& function) {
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
