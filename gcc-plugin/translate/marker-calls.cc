// SPDX-License-Identifier: GPL-3.0-or-later
#include "gcc-plugin/translate/marker-calls.h"

#include "nvptx-target/ir/counterpart-call.h"

namespace gangway::plugin {
namespace {

using ir::Op;
using ir::Type;
using ir::Value;

std::int64_t constant_argument(gcall* call, unsigned i) {
  return int_cst_value(gimple_call_arg(call, i));
}

Op combiner_argument(gcall* call, unsigned i) {
  return static_cast<Op>(constant_argument(call, i));
}

Parts arguments_from(Context& context, gcall* call, unsigned first) {
  Parts values;
  for (unsigned i = first; i < gimple_call_num_args(call); i++)
    values.push_back(read_scalar(context, gimple_call_arg(call, i)));
  return values;
}

// The same, for operands that a combiner works on.
Parts operands_from(Context& context, gcall* call, unsigned first) {
  require_arithmetic(TREE_TYPE(gimple_call_arg(call, gimple_call_num_args(call) - 1)));
  return arguments_from(context, call, first);
}

void describe_region(gcall* call, ir::Function& function) {
  function.role = ir::Role::region;
  function.construct = static_cast<ir::Construct>(constant_argument(call, 0));
  for (unsigned axis = 0; axis < ir::axis_count; axis++)
    function.sizes[axis] = constant_argument(call, 1 + axis);
}

Value* allocate_storage(Context& context, gcall* call) {
  Value* bytes = read_integer(context, gimple_call_arg(call, 0), Type::i64);
  Value* storage = nullptr;
  if (bytes->is_constant()) {
    storage = context.builder.emit(Op::alloca, Type::ptr, {},
                                   std::max<std::int64_t>(bytes->immediate, 1));
  } else {
    storage = context.builder.emit(Op::dynamic_alloca, Type::ptr, {bytes});
  }
  storage->flags = ir::scoped;
  storage->align = constant_argument(call, 1);
  if (const char* name = c_getstr(gimple_call_arg(call, 2))) storage->text = name;
  return storage;
}

Value* update_atomically(Context& context, gcall* call) {
  const Parts operands = operands_from(context, call, 2);
  Value* old = context.builder.emit(Op::atomic, operands.back()->type, operands);
  old->combiner = combiner_argument(call, 0);
  old->align = ir::bytes_of(old->type);
  if (constant_argument(call, 1) != 0) old->flags = ir::ordered;
  return old;
}

Value* record_pointer_facts(Context& context, gcall* call) {
  Value* pointer = read_scalar(context, gimple_call_arg(call, 0));
  // An array section's pointer is its slot less the section's start.
  Value* origin = pointer;
  while (origin->op == Op::offset) origin = origin->operand(0);
  if (origin->op == Op::load) origin->flags |= constant_argument(call, 1);
  return pointer;
}

bool has_back_edge(basic_block block) {
  return std::ranges::any_of(
      *block->preds, [&](edge way) { return dominated_by_p(CDI_DOMINATORS, way->src, block); });
}

}  // namespace

MarkerCalls::MarkerCalls(Context& context, const std::vector<ir::Block*>& blocks)
    : context_(context), blocks_(blocks) {
  for (gcall* call : calls_in(cfun)) {
    if (marker_of(call) != Marker::loop_more) continue;
    tree token = gimple_call_arg(call, 0);
    basic_block block = gimple_bb(call);
    if (!has_back_edge(block) || gimple_bb(SSA_NAME_DEF_STMT(token)) == block) continue;
    loops_[token].header = block;
    header_tokens_[block] = token;
  }
}

void MarkerCalls::translate(gcall* call, Marker marker) {
  tree token = gimple_call_num_args(call) > 0 ? gimple_call_arg(call, 0) : NULL_TREE;
  switch (marker) {
    case Marker::on_device:
    case Marker::loop_next: return;
    case Marker::region: return describe_region(call, context_.function);
    case Marker::loop_begin: return begin_loop(call);
    case Marker::loop_more:
      return set_result(context_, call, first_iteration_runs(loops_.at(token)));
    case Marker::loop_index: return set_result(context_, call, index(call));
    case Marker::reduction_begin: return begin_reduction(call);
    case Marker::reduction_partial:
    case Marker::reduction_result: return set_result(context_, call, reductions_.at(token).value);
    case Marker::reduction_update:
      reductions_.at(token).updated = read_scalar(context_, gimple_call_arg(call, 1));
      return;
    case Marker::storage: return set_result(context_, call, allocate_storage(context_, call));
    case Marker::combine:
      context_.builder.emit(Op::combine, Type::none, operands_from(context_, call, 1))->combiner =
          combiner_argument(call, 0);
      return;
    case Marker::atomic: return set_result(context_, call, update_atomically(context_, call));
    case Marker::pointer_facts:
      return set_result(context_, call, record_pointer_facts(context_, call));
    case Marker::counterpart:
      return set_result(context_, call,
                        find_counterpart(context_.builder, read_scalar(context_, token)));
  }
}

void MarkerCalls::begin_loop(gcall* call) {
  constexpr unsigned first_dimension = 3;
  constexpr unsigned arguments_of_a_dimension = 4;
  Loop& loop = loops_[gimple_call_lhs(call)];
  ir::LoopAttributes attributes;
  attributes.order = static_cast<ir::LoopAttributes::Order>(constant_argument(call, 0));
  attributes.levels = constant_argument(call, 1);
  attributes.gang_chunk = constant_argument(call, 2);
  for (unsigned at = first_dimension; at < gimple_call_num_args(call);
       at += arguments_of_a_dimension) {
    const std::array bounds = {gimple_call_arg(call, at), gimple_call_arg(call, at + 1),
                               gimple_call_arg(call, at + 2)};
    const bool is_wide = std::ranges::any_of(
        bounds, [](tree bound) { return TYPE_PRECISION(TREE_TYPE(bound)) > 32; });
    for (tree bound : bounds)
      loop.bounds.push_back(read_integer(context_, bound, is_wide ? Type::i64 : Type::i32));
    if (const std::int64_t tile = constant_argument(call, at + 3); tile >= 0)
      attributes.tile.push_back(tile);
  }
  if (!loop.header) return;
  loop.instruction = context_.function.create(Op::loop, Type::none, loop.bounds);
  loop.instruction->loop = attributes;
  loop.instruction->location = context_.builder.location;
}

// Only a loop without a back edge asks; a header's test becomes the `loop` instruction.
Value* MarkerCalls::first_iteration_runs(const Loop& loop) {
  ir::Builder& builder = context_.builder;
  Value* runs = builder.constant(Type::i1, 1);
  for (std::size_t trips = 2; trips < loop.bounds.size(); trips += 3)
    runs =
        builder.binary(Op::bit_and, runs, builder.binary_constant(Op::ne, loop.bounds[trips], 0));
  return runs;
}

Value* MarkerCalls::add_to_header(const Loop& loop, Op op, Type type) {
  ir::Block* header = blocks_[loop.header->index];
  Value* value = context_.function.create(op, type);
  value->location = context_.builder.location;
  value->move_to(header, header->first_ordinary());
  return value;
}

Value* MarkerCalls::index(gcall* call) {
  Loop& loop = loops_.at(gimple_call_arg(call, 0));
  const std::int64_t dimension = constant_argument(call, 1);
  Value* start = loop.bounds.at(3 * dimension);
  if (!loop.header) return start;
  Value*& index = loop.indexes[dimension];
  if (!index) {
    index = add_to_header(loop, Op::index, start->type);
    index->immediate = dimension;
    index->flags = constant_argument(call, 2);
  }
  return index;
}

void MarkerCalls::begin_reduction(gcall* call) {
  tree token = gimple_call_lhs(call);
  if (!token) return;
  Loop& loop = loops_.at(gimple_call_arg(call, 0));
  Value* initial = read_scalar(context_, gimple_call_arg(call, 3));
  Reduction& reduction = reductions_[token] = {initial, initial, initial};
  require_arithmetic(TREE_TYPE(gimple_call_arg(call, 3)));
  if (!loop.header) return;
  Value* value = reduction.value = add_to_header(loop, Op::reduce, initial->type);
  value->combiner = combiner_argument(call, 1);
  value->flags = constant_argument(call, 2);
  if (const char* name = c_getstr(gimple_call_arg(call, 4))) value->text = name;
  if (value->has(ir::real)) value->immediate = value->id;
  if (value->has(ir::imaginary))
    value->immediate = reductions_.at(loop.reductions.back()).value->immediate;
  loop.reductions.push_back(token);
}

Value* MarkerCalls::loop_ending(basic_block block) const {
  const auto token = header_tokens_.find(block);
  return token == header_tokens_.end() ? nullptr : loops_.at(token->second).instruction;
}

void MarkerCalls::close_loop(basic_block header, ir::Block* preheader, ir::Block* latch) {
  for (tree token : loops_.at(header_tokens_.at(header)).reductions) {
    const Reduction& reduction = reductions_.at(token);
    reduction.value->add_incoming(reduction.initial, preheader);
    reduction.value->add_incoming(reduction.updated, latch);
  }
}

}  // namespace gangway::plugin
