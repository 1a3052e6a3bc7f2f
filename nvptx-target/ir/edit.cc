// SPDX-License-Identifier: GPL-3.0-or-later
#include "nvptx-target/ir/edit.h"

#include <algorithm>
#include <utility>

#include "nvptx-target/analysis/dominators.h"

namespace gangway::ir {
namespace {

// With no latch, a loop's body runs at most once.
void turn_loop_into_branch(Value* loop) {
  Builder builder(loop);
  for (Value* value : *loop->block()) {
    if (value->op == Op::index) value->replace_with(dimensions_of(*loop)[value->immediate].start);
    if (value->op == Op::reduce) value->replace_with(value->operand(0));
  }
  builder.branch(runs_at_all(builder, *loop), loop->blocks[0], loop->blocks[1]);
  loop->erase();
}

}  // namespace

Block* split_before(Value* first) {
  const Block* head = first->block();
  Block* tail = head->function.add_block();
  for (Value* value = first; value;) std::exchange(value, value->next())->move_to(tail, nullptr);
  if (tail->terminator())
    for (const Block* successor : tail->successors()) rename_predecessor(successor, head, tail);
  return tail;
}

Block* split_edge(Block* from, Block* to) {
  Block* middle = from->function.add_block();
  Builder builder(middle);
  builder.location = from->last()->location;
  builder.jump(to);
  std::ranges::replace(from->last()->blocks, to, middle);
  rename_predecessor(to, from, middle);
  return middle;
}

void rename_predecessor(const Block* block, const Block* from, Block* to) {
  for (Value* phi : block->phis()) std::ranges::replace(phi->blocks, from, to);
}

void keep_only_successor(Block* block, Block* kept) {
  Value* old = block->last();
  for (const Block* successor : old->blocks)
    if (successor != kept)
      for (Value* phi : successor->phis()) phi->remove_incoming(block);
  Builder(old).jump(kept);
  old->erase();
}

bool remove_unreachable_blocks(Function& function) {
  std::vector<Block*> order = analysis::reverse_postorder(function);
  std::vector<bool> is_reached(function.block_count());
  for (const Block* block : order) is_reached[block->id] = true;
  const std::vector<Block*> before = std::exchange(function.blocks, std::move(order));
  if (before.size() == function.blocks.size()) return false;

  for (const Block* block : before) {
    if (is_reached[block->id]) continue;
    if (block->terminator())
      for (const Block* successor : block->successors())
        for (Value* phi : successor->phis()) phi->remove_incoming(block);
    for (Value* value : *block) value->erase();
  }
  const auto predecessors = analysis::predecessors(function);
  for (const Block* block : function.blocks)
    if (block->last()->op == Op::loop && predecessors[block].size() == 1)
      turn_loop_into_branch(block->last());
  return true;
}

Value* unify_returns(Function& function) {
  std::vector<Value*> returns;
  for (const Block* block : function.blocks)
    if (block->last()->op == Op::ret) returns.push_back(block->last());
  if (returns.size() == 1) return returns.front();

  Builder end(function.add_block());
  Value* result = function.result == Type::none ? nullptr : end.phi(function.result);
  for (Value* old : returns) {
    if (result) result->add_incoming(old->operand(0), old->block());
    Builder(old).jump(end.block());
    old->erase();
  }
  return end.emit(Op::ret, Type::none, result ? std::vector{result} : std::vector<Value*>{});
}

Value* predicate_of(const Value& access) {
  const bool has_one = (access.op == Op::load && access.operands().size() == 2) ||
                       (access.op == Op::store && access.operands().size() == 3);
  return has_one ? access.operands().back() : nullptr;
}

void add_predicate(Value* access, Value* condition) {
  if (Value* earlier = predicate_of(*access))
    access->set_operand(access->operands().size() - 1,
                        Builder(access).binary(Op::bit_and, earlier, condition));
  else
    access->add_operand(condition);
}

Value* add_shared_variable(Module& module, Function& user, const std::string& stem,
                           std::uint64_t bytes, unsigned align) {
  Global global;
  global.name = module.unused_name(stem);
  global.space = Space::shared;
  global.bytes = bytes;
  global.align = align;
  module.globals[global.name] = global;
  return user.symbol(global.name);
}

std::vector<Dimension> dimensions_of(const Value& loop) {
  std::vector<Dimension> result;
  for (std::size_t i = 0; i < loop.operands().size(); i += 3)
    result.push_back({loop.operand(i), loop.operand(i + 1), loop.operand(i + 2)});
  return result;
}

void make_sequential(Value& loop) {
  loop.loop = {};
  for (Value* phi : loop.block()->phis()) {
    static_cast<Attributes&>(*phi) = {};
    phi->op = Op::phi;
  }
}

Value* runs_at_all(Builder& builder, const Value& loop) {
  Value* runs = builder.constant(Type::i1, 1);
  for (const Dimension& dimension : dimensions_of(loop))
    runs = builder.binary(Op::bit_and, runs, builder.binary_constant(Op::ne, dimension.trips, 0));
  return runs;
}

Value* Cloner::operator()(Value* value) const {
  if (const auto found = values_.find(value); found != values_.end()) return found->second;
  switch (value->op) {
    case Op::constant: return into_.constant(value->type, value->immediate);
    case Op::undefined: return into_.undefined(value->type);
    case Op::symbol: return into_.symbol(value->text);
    default: return value;
  }
}

Block* Cloner::operator()(Block* block) const {
  const auto found = blocks_.find(block);
  return found == blocks_.end() ? block : found->second;
}

Value* Cloner::copy_without_operands(const Value& instruction) {
  Value* result = into_.create(instruction.op, instruction.type);
  static_cast<Attributes&>(*result) = instruction;
  for (Block* block : instruction.blocks) result->blocks.push_back((*this)(block));
  return values_[&instruction] = result;
}

Value* Cloner::copy(const Value& instruction, Builder& builder) {
  Value* result = copy_without_operands(instruction);
  for (Value* operand : instruction.operands()) result->add_operand((*this)(operand));
  result->move_to(builder.block(), builder.before());
  return result;
}

void Cloner::copy(const std::vector<Block*>& blocks) {
  for (const Block* block : blocks) blocks_[block] = into_.add_block();
  std::vector<std::pair<const Value*, Value*>> copies;
  for (const Block* block : blocks)
    for (Block* target = blocks_[block]; const Value* value : *block)
      copies.emplace_back(value, copy_without_operands(*value)).second->move_to(target, nullptr);
  for (const auto& [value, copy] : copies)
    for (Value* operand : value->operands()) copy->add_operand((*this)(operand));
}

Function& clone_function(const Function& source, Module& into, const std::string& name) {
  Function& result = into.add_function(name, source.result);
  static_cast<FunctionAttributes&>(result) = source;
  Cloner cloner(result);
  for (const Value* parameter : source.parameters) {
    Value* copy = result.add_parameter(parameter->type);
    static_cast<Attributes&>(*copy) = *parameter;
    cloner.map(parameter, copy);
  }
  cloner.copy(source.blocks);
  return result;
}

}  // namespace gangway::ir
