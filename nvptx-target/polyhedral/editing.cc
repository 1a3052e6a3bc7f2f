// SPDX-License-Identifier: GPL-3.0-or-later
#include "nvptx-target/polyhedral/editing.h"

#include <algorithm>
#include <set>
#include <utility>

#include "nvptx-target/ir/edit.h"
#include "nvptx-target/ir/recompute.h"
#include "nvptx-target/plan.h"

namespace gangway::polyhedral {

using namespace ir;
using analysis::Loop;

namespace {

// It is added if the loop has none.
Value* index_of(const Value& loop, std::size_t dimension) {
  for (Value* value : *loop.block())
    if (value->op == Op::index && std::cmp_equal(value->immediate, dimension)) return value;
  return Builder(loop.block()->first())
      .emit(Op::index, dimensions_of(loop)[dimension].start->type, {},
            static_cast<std::int64_t>(dimension));
}

}  // namespace

void replace_operand(Value* user, const Value* old, Value* replacement) {
  for (std::size_t i = 0; i < user->operands().size(); i++)
    if (user->operand(i) == old) user->set_operand(i, replacement);
}

Value* rebased(Builder& builder, Value* pointer, Value* base) {
  if (pointer->op != Op::offset) return base;
  return builder.offset(rebased(builder, pointer->operand(0), base), pointer->operand(1));
}

ArrayCopy allocate_copy(Builder& builder, Op allocation, Value* base, Value* first, Value* size,
                        std::int64_t align) {
  Value* address = builder.bitcast(builder.offset(base, first), Type::i64);
  Value* skew = builder.binary_constant(Op::bit_and, address, align - 1);
  Value* memory =
      builder.emit(allocation, Type::ptr, {builder.binary_constant(Op::add, size, align)});
  if (allocation == Op::dynamic_alloca) memory->align = align;
  return {memory, builder.offset(memory, skew),
          builder.offset(memory, builder.binary(Op::sub, skew, first))};
}

bool is_known_to_plan(std::vector<Value*> values) {
  std::set<const Value*> seen;
  while (!values.empty()) {
    const Value* value = values.back();
    values.pop_back();
    if (!seen.insert(value).second || value->is_constant() || value->op == Op::parameter ||
        value->op == Op::host_load)
      continue;
    if (!plan_can_compute(*value)) return false;
    std::ranges::copy(value->operands(), std::back_inserter(values));
  }
  return true;
}

bool is_for_host(const Value& instruction) {
  const Op op = instruction.op;
  return op == Op::scratch || op == Op::host_load || op == Op::accept || op == Op::upload ||
         op == Op::download;
}

bool calls_parallel_routine(const Function& function, const Module& module) {
  return std::ranges::any_of(function.instructions(), [&](const Value* value) {
    const Function* callee = module.callee(*value);
    return callee && callee->routine_levels;
  });
}

Value* add_preheader(const Loop& loop) {
  return split_edge(loop.entries.front(), loop.header)->last();
}

Block* add_twin(const Loop& loop, Value* entry, Value* condition) {
  Block* exit = loop.header->successors()[1];
  Block* in = split_edge(entry->block(), loop.header);
  Block* out = split_edge(loop.header, exit);
  std::vector<Block*> blocks{in, out};
  blocks.insert(blocks.begin() + 1, loop.blocks.begin(), loop.blocks.end());
  const std::set<const Block*> inside(blocks.begin(), blocks.end());
  Cloner twin(exit->function);
  twin.copy(blocks);
  Builder(entry).branch(condition, in, twin(in));
  entry->erase();

  for (Value* phi : loop.header->phis()) {
    const std::vector<Value*> users = phi->users();
    Value* result = Builder(exit).phi(phi->type);
    for (Value* user : users)
      if (!inside.contains(user->block())) replace_operand(user, phi, result);
    result->add_incoming(phi, out);
    result->add_incoming(twin(phi), twin(out));
  }
  return twin(loop.header);
}

// Address arithmetic may have been hoisted out of the loop, and comes back with the variable.
void make_private(Value* slot, const Value& loop, const analysis::Loops& loops) {
  const Loop& owner = *loops.around(loop.block());
  Builder builder(loop.blocks[0]->first_ordinary());
  Cloner cloner(builder.function());
  for (std::vector<Value*> work{slot}; !work.empty();) {
    Value* pointer = work.back();
    work.pop_back();
    const std::vector<Value*> users = pointer->users();
    Value* copy = cloner.copy(*pointer, builder);
    for (Value* user : users)
      if (loops.contains(owner, user))
        replace_operand(user, pointer, copy);
      else if (user->op == Op::offset && loops.dominators().is_reachable(user->block()) &&
               loops.dominators().dominates(user->block(), loop.block()))
        work.push_back(user);
  }
  cloner(slot)->flags |= scoped;
}

bool has_constant_steps(const Value& loop) {
  return std::ranges::all_of(dimensions_of(loop), [](const Dimension& dimension) {
    return dimension.step->is_constant() && dimension.step->immediate != 0;
  });
}

Value* iterations_done(const Value& loop, std::size_t dimension, Builder& builder) {
  const auto [start, step, trips] = dimensions_of(loop)[dimension];
  Value* index = index_of(loop, dimension);
  Value* goes_down = builder.binary_constant(Op::slt, step, 0);
  Value* distance = builder.select(goes_down, builder.binary(Op::sub, start, index),
                                   builder.binary(Op::sub, index, start));
  Value* backwards = builder.binary(Op::sub, builder.constant(step->type, 0), step);
  return builder.binary(Op::udiv, distance, builder.select(goes_down, backwards, step));
}

Value* is_last_iteration(const Value& loop, Builder& builder) {
  Value* result = builder.constant(Type::i1, 1);
  for (std::size_t d = 0; const auto& [start, step, trips] : dimensions_of(loop)) {
    Value* distance = builder.binary(Op::mul, builder.binary_constant(Op::sub, trips, 1), step);
    Value* last = builder.binary(Op::add, start, distance);
    result = builder.binary(Op::bit_and, result, builder.binary(Op::eq, index_of(loop, d++), last));
  }
  return result;
}

Value* compute_before(const Loop& loop, const analysis::Loops& loops, Value* value,
                      Builder& builder) {
  Cloner cloner(builder.function());
  return recompute(
      value, cloner, builder, [&](const Value* wanted) { return !loops.contains(loop, wanted); },
      [](const Value* wanted) { return wanted->is(OpInfo::pure); });
}

}  // namespace gangway::polyhedral
