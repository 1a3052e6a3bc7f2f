// SPDX-License-Identifier: GPL-3.0-or-later
#include "nvptx-target/passes/loop-body.h"
#include "nvptx-target/passes/passes.h"

namespace gangway::passes {
namespace {

using namespace ir;

void emit_nest(LoopBody& body, std::vector<Value*>& counts) {
  if (counts.size() == body.dimensions().size()) return body.emit(counts);
  Builder& builder = body.builder();
  Value* trips = body.dimensions()[counts.size()].trips;
  if_then(builder, builder.binary_constant(Op::ne, trips, 0), [&] {
    const Variable counter(builder, builder.constant(trips->type, 0));
    do_while(builder, [&] {
      Value* count = counts.emplace_back(counter.get(builder));
      emit_nest(body, counts);
      Value* next = builder.binary_constant(Op::add, count, 1);
      counter.set(builder, next);
      return builder.binary(Op::ne, next, trips);
    });
  });
}

}  // namespace

void lower_loops(Function& function) {
  rewrite_loops(
      function, [](const analysis::Loop&) { return true; },
      [](const analysis::Loop& loop, const analysis::Loops&) {
        LoopBody body(loop);
        std::vector<Value*> counts;
        emit_nest(body, counts);
      });
  promote_slots(function);
}

}  // namespace gangway::passes
