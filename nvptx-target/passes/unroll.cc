// SPDX-License-Identifier: GPL-3.0-or-later
#include <algorithm>
#include <bit>

#include "nvptx-target/analysis/aliasing.h"
#include "nvptx-target/cost-model.h"
#include "nvptx-target/passes/loop-body.h"
#include "nvptx-target/passes/passes.h"

namespace gangway::passes {
namespace {

using namespace ir;
using analysis::Loop;

bool is_simple_and_sequential(const Loop& loop) {
  return loop.counted()->loop.order == LoopAttributes::Order::sequential &&
         loop.counted()->operands().size() == 3;
}

// Unrolling such a loop puts the array in registers, which is worth much more code.
bool indexes_a_private_array(const std::vector<Value*>& instructions) {
  return std::ranges::any_of(instructions, [](const Value* value) {
    return analysis::is_plain(*value) && value->operand(0)->op == Op::offset &&
           analysis::origin(value->operand(0))->op == Op::alloca;
  });
}

bool is_worth_unrolling_completely(const Loop& loop, Room& room) {
  const Value* trips = loop.counted()->operand(2);
  if (!is_simple_and_sequential(loop) || !trips->is_constant() ||
      unsigned_value(*trips) > cost::max_complete_trips)
    return false;
  const std::vector<Value*> instructions = loop.instructions();
  const auto is_obstacle = [](const Value* value) {
    return value->op == Op::alloca ||
           (value->op == Op::loop && value->loop.order != LoopAttributes::Order::sequential);
  };
  if (std::ranges::any_of(instructions, is_obstacle)) return false;
  if (trips->immediate == 1) return true;
  const std::size_t size = size_of(loop) * trips->immediate;
  if (indexes_a_private_array(instructions)) return size <= cost::max_unrolled_size_for_registers;
  const bool is_in_kernel = loop.header->function.role == Role::kernel;
  return size <= (is_in_kernel ? cost::max_unrolled_size_in_kernel : cost::max_unrolled_size) &&
         room.take(loop, trips->immediate);
}

unsigned unroll_factor(const Loop& loop) {
  if (!is_simple_and_sequential(loop) || !loop.children.empty()) return 1;
  std::size_t size = 0;
  for (const Value* value : loop.instructions()) {
    if (value->op == Op::call || value->op == Op::barrier || value->op == Op::alloca) return 1;
    size += cost::size_of(*value);
  }
  return std::min<std::size_t>(std::bit_floor(cost::unrolled_body_size / (size + 1)),
                               cost::max_unroll);
}

void unroll_by(const Loop& loop, unsigned factor) {
  LoopBody body(loop);
  Builder& builder = body.builder();
  Value* trips = body.dimensions()[0].trips;
  Value* rounds = builder.binary_constant(Op::udiv, trips, factor);
  for_counted(builder, rounds, [&](Value* round) {
    Value* first = body.index_at(0, builder.binary_constant(Op::mul, round, factor));
    for (unsigned i = 0; i < factor; i++)
      body.emit({{}, body.variables(), {body.index_after(0, first, i)}});
  });
  Value* done = builder.binary_constant(Op::mul, rounds, factor);
  for_counted(builder, builder.binary_constant(Op::urem, trips, factor),
              [&](Value* count) { body.emit({builder.binary(Op::add, done, count)}); });
}

}  // namespace

void unroll_completely(Function& function) {
  Room room;
  const auto is_wanted = [&](const Loop& loop) {
    return is_worth_unrolling_completely(loop, room);
  };
  // An outer loop's copies may give an inner one constant bounds.
  while (true) {
    bool changed = false;
    rewrite_loops(function, is_wanted, [&](const Loop& loop, const analysis::Loops&) {
      LoopBody body(loop);
      const Value* trips = body.dimensions()[0].trips;
      Value* first = body.dimensions()[0].start;
      for (std::int64_t i = 0; i < trips->immediate; i++)
        body.emit({{}, body.variables(), {body.index_after(0, first, i)}});
      changed = true;
    });
    if (!changed) break;
    simplify(function);
    promote_slots(function);
  }
}

void unroll(Function& function) {
  Room room;
  const auto is_wanted = [&](const Loop& loop) {
    const unsigned factor = unroll_factor(loop);
    return factor > 1 && room.take(loop, factor);
  };
  rewrite_loops(function, is_wanted, [](const Loop& loop, const analysis::Loops&) {
    unroll_by(loop, unroll_factor(loop));
  });
  promote_slots(function);
}

}  // namespace gangway::passes
