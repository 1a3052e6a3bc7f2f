// SPDX-License-Identifier: GPL-3.0-or-later
#include "nvptx-target/reorg/launch.h"

#include <algorithm>

#include "nvptx-target/cost-model.h"
#include "nvptx-target/ir/edit.h"
#include "nvptx-target/plan.h"

namespace gangway::reorg {

using namespace ir;

Value* HostView::operator()(Value* value) {
  if (value->op == Op::parameter) return arguments_[value->immediate];
  if (value->is_constant())
    return value->type == Type::i128 ? nullptr : plan_.constant(value->type, value->immediate);
  if (!plan_can_compute(*value)) return nullptr;
  if (const auto found = known_.find(value); found != known_.end()) return found->second;
  Cloner cloner(plan_.function());
  for (Value* operand : value->operands()) {
    Value* known = (*this)(operand);
    if (!known) return known_[value] = nullptr;
    cloner.map(operand, known);
  }
  return known_[value] = cloner.copy(*value, plan_);
}

Value* HostView::iterations(const Value& loop) {
  Value* product = plan_.i64(1);
  for (const Dimension& dimension : dimensions_of(loop)) {
    Value* trips = (*this)(dimension.trips);
    if (!trips) return nullptr;
    product = plan_.binary(Op::mul, product, plan_.resize(trips, Type::i64, false));
  }
  return product;
}

Value* Launch::pass(Value* value) {
  host.add_argument(value);
  return kernel.add_parameter(value->type);
}

Value* Launch::scratch(Value* bytes_per_block) {
  limit_waves(cost::waves_with_partials);
  scratch_.push_back({kernel.parameters.size(), bytes_per_block});
  return pass(host.plan().function().undefined(Type::ptr));
}

void Launch::can_use(Value* blocks) { usable_blocks_.push_back(blocks); }

Value* Launch::precomputed(Value* value) {
  Value* known = value->is_constant() ? nullptr : host(value);
  return known ? pass(known) : value;
}

// The device starts blocks in order, so the cache is left with the data of the last ones.
Value* Launch::turned_block(Builder& builder) {
  Value* backward = pass(host.plan().i32(0));
  backward->flags |= direction;
  Value* block = builder.special(Special::ctaid_x);
  Value* last = builder.binary_constant(Op::sub, builder.special(Special::nctaid_x), 1);
  return builder.select(builder.binary_constant(Op::ne, backward, 0),
                        builder.binary(Op::sub, last, block), block);
}

void Launch::for_each_block(Builder& builder, Value* count, const LoopCode& body) {
  Value* block = builder.resize(builder.special(Special::ctaid_x), Type::i64, false);
  can_use(host(count));
  if (waves_ || !host(count))
    return for_strided(builder, block,
                       builder.resize(builder.special(Special::nctaid_x), Type::i64, false),
                       precomputed(count), body);
  if (unit.is_enabled("turn")) block = builder.resize(turned_block(builder), Type::i64, false);
  first_block_ = pass(host.plan().function().undefined(Type::i64));
  Value* number = builder.binary(Op::add, block, first_block_);
  if_then(builder, precomputed(builder.binary_constant(Op::ne, count, 0)), [&] { body(number); });
}

// The count must not depend on the kernel's registers: the order of a reduction follows from it.
Value* Launch::block_count() {
  Builder& plan = host.plan();
  Value* each =
      plan.binary(Op::udiv, plan.i64(cost::multiprocessor_threads),
                  plan.binary_constant(Op::umax, plan.binary(Op::mul, vector_length, workers),
                                       2L * cost::warp_size));
  Value* resident = plan.binary(Op::mul, plan.emit(Op::multiprocessors, Type::i64), each);
  Value* few = plan.binary_constant(Op::mul, resident, waves_.value_or(cost::waves_with_partials));

  Value* count = plan.i64(1);
  for (Value* usable : usable_blocks_) count = plan.binary(Op::umax, count, usable ? usable : few);
  Value* share = plan.binary_constant(Op::udiv, count, cost::turns_for_each_block);
  if (waves_) count = plan.binary(Op::umin, count, few);
  const auto is_known = [](const Value* usable) { return usable != nullptr; };
  if (waves_ && std::ranges::all_of(usable_blocks_, is_known))
    count = plan.binary(
        Op::umin, count,
        plan.binary(Op::umax, plan.binary_constant(Op::mul, resident, cost::least_waves), share));
  const auto obey_user = [&] {
    count = plan.select(plan.binary_constant(Op::ne, fixed_blocks, 0), fixed_blocks, count);
  };
  if (may_have_fewer_blocks) obey_user();
  for (const Scratch& area : scratch_) {
    Value* affordable = plan.binary(Op::udiv, plan.i64(cost::scratch_budget_bytes),
                                    plan.binary_constant(Op::umax, area.bytes_per_block, 1));
    count = plan.binary(Op::umin, count, plan.binary_constant(Op::umax, affordable, 1));
  }
  if (!may_have_fewer_blocks) obey_user();
  return plan.binary_constant(Op::umin, count, cost::max_blocks);
}

void Launch::emit() {
  Builder& plan = host.plan();
  // Every thread would spend dozens of instructions on the same division.
  for (Value* value : kernel.instructions())
    if (value->op >= Op::sdiv && value->op <= Op::urem && !value->operand(1)->is_constant())
      if (Value* known = host(value)) value->replace_with(pass(known));

  Value* blocks = block_count();
  std::vector<Value*> arguments = host.arguments();
  for (const Scratch& area : scratch_)
    arguments[area.argument] =
        plan.emit(Op::scratch, Type::ptr, {plan.binary(Op::mul, blocks, area.bytes_per_block)});
  const auto launch = [&](Value* count) {
    Value* one = plan.i64(1);
    Value* instruction = plan.emit(
        Op::launch, Type::none,
        {plan.function().symbol(kernel.name), count, one, one, vector_length, workers, one});
    for (Value* argument : arguments) instruction->add_operand(argument);
  };
  if (!first_block_) return launch(blocks);
  // More than one launch only past the hardware's limit, or if GOMP_OPENACC_DIM asks for few gangs.
  // An empty loop still gets a block, for the code around it.
  Value* needed = plan.binary_constant(Op::umax, usable_blocks_.front(), 1);
  for_strided(plan, plan.i64(0), blocks, needed, [&](Value* first) {
    arguments[first_block_->immediate] = first;
    launch(plan.binary(Op::umin, blocks, plan.binary(Op::sub, needed, first)));
  });
}

}  // namespace gangway::reorg
