// SPDX-License-Identifier: GPL-3.0-or-later
#include "nvptx-target/passes/loop-body.h"

#include <algorithm>
#include <set>
#include <utility>

#include "nvptx-target/cost-model.h"

namespace gangway::passes {

using namespace ir;
using analysis::Loop;

void rewrite_loops(Function& function, const std::function<bool(const Loop&)>& wanted,
                   const std::function<void(const Loop&, const analysis::Loops&)>& rewrite) {
  std::set<const Value*> waiting;
  for (const Block* block : function.blocks)
    if (block->last()->op == Op::loop) waiting.insert(block->last());
  // A rewrite outdates what is known of the loops around it, which wait for the next round.
  while (!waiting.empty()) {
    const analysis::Loops loops(function);
    std::set<const Loop*> outdated;
    std::set<const Value*> next_round;
    for (const Loop* loop : std::vector(loops.all().rbegin(), loops.all().rend())) {
      const bool is_waiting = waiting.contains(loop->counted());
      if (outdated.contains(loop)) {
        if (is_waiting) next_round.insert(loop->counted());
      } else if (is_waiting && wanted(*loop)) {
        rewrite(*loop, loops);
      } else {
        continue;
      }
      outdated.insert(loop->parent);
    }
    waiting = std::move(next_round);
  }
}

std::size_t size_of(const Loop& loop) {
  std::size_t size = 0;
  for (const Value* value : loop.instructions()) size += cost::size_of(*value);
  return size;
}

bool Room::take(const Loop& loop, std::size_t copies) {
  const std::size_t total = taken_ + copies * size_of(loop);
  if (total > cost::max_unrolling_growth) return false;
  taken_ = total;
  return true;
}

LoopBody::LoopBody(const Loop& loop)
    : function_(loop.header->function),
      builder_(split_edge(loop.entries.front(), loop.header)->last()),
      dimensions_(dimensions_of(*loop.counted())),
      blocks_(loop.blocks.begin() + 1, loop.blocks.end()),
      header_(loop.header),
      latch_(blocks_.emplace_back(split_edge(loop.latches.front(), loop.header))),
      index_flags_(dimensions_.size()),
      phis_(header_->phis()) {
  builder_.location = loop.counted()->location;
  for (Value* value : *header_)
    if (value->op == Op::index) {
      indexes_.push_back(value);
      index_flags_[value->immediate] |= value->flags;
    }
  Block* exit = header_->successors()[1];
  for (const Block* block : header_->successors())
    for (Value* phi : block->phis()) phi->replace_with(phi->operand(0));
  builder_.before()->blocks = {exit};

  const std::set<const Block*> inside(loop.blocks.begin(), loop.blocks.end());
  Builder after(exit->first());
  for (Value* phi : phis_) {
    Value* initial = phi->incoming(builder_.block());
    carried_.push_back({*phi, initial, Variable(builder_, initial)});
    Value* result = carried_.back().variable.get(after);
    for (Value* user : std::vector<Value*>(phi->users()))
      for (std::size_t i = 0; i < user->operands().size(); i++)
        if (user->operand(i) == phi && !inside.contains(user->block()))
          user->set_operand(i, result);
  }
}

// Taking the blocks off the function's list would cost a pass over it for each loop.
LoopBody::~LoopBody() {
  blocks_.push_back(header_);
  for (Block* block : blocks_) {
    for (Value* value : *block) value->erase();
    Builder(block).emit(Op::unreachable, Type::none);
  }
}

std::vector<Variable> LoopBody::variables() const {
  std::vector<Variable> result;
  result.reserve(carried_.size());
  for (const Carried& value : carried_) result.push_back(value.variable);
  return result;
}

Value* LoopBody::index_at(std::size_t dimension, Value* count) {
  const auto& [start, step, trips] = dimensions_[dimension];
  return builder_.binary(
      Op::add, builder_.binary(Op::mul, builder_.resize(count, trips->type, false), step), start);
}

Value* LoopBody::index_after(std::size_t dimension, Value* index, std::int64_t distance) {
  Value* step = dimensions_[dimension].step;
  const bool is_short =
      step->is_constant() && step->immediate == static_cast<std::int16_t>(step->immediate);
  return builder_.binary(Op::add, index, builder_.binary_constant(Op::mul, step, distance),
                         is_short ? index_flags_[dimension] & nsw : 0);
}

void LoopBody::bind(Cloner& cloner, const Iteration& iteration) {
  for (const Value* index : indexes_) {
    const std::size_t d = index->immediate;
    cloner.map(index,
               iteration.indexes.empty() ? index_at(d, iteration.counts[d]) : iteration.indexes[d]);
  }
  for (std::size_t i = 0; i < phis_.size(); i++)
    cloner.map(phis_[i], iteration.variables[i].get(builder_));
}

void LoopBody::update(const Cloner& cloner, const Iteration& iteration) {
  for (std::size_t i = 0; i < phis_.size(); i++)
    iteration.variables[i].set(builder_, cloner(phis_[i]->incoming(latch_)));
}

Cloner LoopBody::emit(const Iteration& iteration) {
  Cloner cloner(function_);
  bind(cloner, iteration);
  cloner.copy(blocks_);
  cloner(latch_)->last()->blocks = {detour(builder_, cloner(blocks_.front()))};
  update(cloner, iteration);
  return cloner;
}

std::vector<Cloner> LoopBody::emit_jammed(const std::vector<Iteration>& iterations) {
  std::vector<Cloner> cloners;
  cloners.push_back(emit(iterations.front()));
  if (iterations.size() == 1) return cloners;
  cloners.reserve(iterations.size());
  const Cloner& first = cloners.front();
  const Builder resume = std::exchange(builder_, Builder(first(blocks_.front())->first()));
  for (std::size_t i = 1; i < iterations.size(); i++)
    bind(cloners.emplace_back(function_), iterations[i]);
  builder_ = resume;

  std::vector<std::pair<Value*, const Cloner*>> phis;
  for (const Block* block : blocks_)
    for (Value* value : *block) {
      if (value->is(OpInfo::terminator)) continue;
      const bool is_repeated = value->is_phi() || value->has_side_effects();
      std::map<std::vector<Value*>, Value*> by_operands{{first(value)->operands(), first(value)}};
      Builder builder(first(value)->next());
      for (std::size_t i = 1; i < cloners.size(); i++) {
        std::vector<Value*> operands;
        for (Value* operand : value->operands()) operands.push_back(cloners[i](operand));
        Value*& same = by_operands[operands];
        if (!same || is_repeated) same = cloners[i].copy(*value, builder);
        cloners[i].map(value, same);
        if (!value->is_phi()) continue;
        same->blocks = first(value)->blocks;
        phis.emplace_back(value, &cloners[i]);
      }
    }
  for (const auto& [phi, cloner] : phis)
    for (std::size_t i = 0; i < phi->operands().size(); i++)
      (*cloner)(phi)->set_operand(i, (*cloner)(phi->operand(i)));
  for (std::size_t i = 1; i < iterations.size(); i++) update(cloners[i], iterations[i]);
  return cloners;
}

}  // namespace gangway::passes
