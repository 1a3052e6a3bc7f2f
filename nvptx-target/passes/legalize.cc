// SPDX-License-Identifier: GPL-3.0-or-later
#include <algorithm>
#include <utility>

#include "nvptx-target/analysis/aliasing.h"
#include "nvptx-target/ir/edit.h"
#include "nvptx-target/ir/structure.h"
#include "nvptx-target/passes/atomics.h"
#include "nvptx-target/passes/passes.h"

namespace gangway::passes {
namespace {

using namespace ir;

bool involves(const Value& value, Type type) {
  return value.type == type || std::ranges::any_of(value.operands(), [&](const Value* operand) {
           return operand->type == type;
         });
}

bool is_signed(Op op) {
  switch (op) {
    case Op::sdiv:
    case Op::srem:
    case Op::ashr:
    case Op::smin:
    case Op::smax:
    case Op::abs:
    case Op::slt:
    case Op::sle:
    case Op::stof:
    case Op::ftos:
    case Op::sext: return true;
    default: return false;
  }
}

bool only_moves(Op op) { return op == Op::select || op == Op::bitcast || op == Op::extract; }

// Redoes an operation in a wider type.  For f16, rounding twice gives the same result.
void widen(Value* value, Type narrow, Type wide) {
  Builder builder(value);
  const auto convert = [&](Value* from, Type to) {
    return is_float(to) ? builder.emit(Op::fconvert, to, {from})
                        : builder.resize(from, to, is_signed(value->op));
  };
  std::vector<Value*> operands;
  for (Value* operand : value->operands())
    operands.push_back(operand->type == narrow ? convert(operand, wide) : operand);
  const bool has_narrow_result = value->type == narrow && info(value->op).signature.front() != 'b';
  Value* result = builder.emit(value->op, has_narrow_result ? wide : value->type, operands);
  value->replace_with(has_narrow_result ? convert(result, narrow) : result);
}

// Whether an operation treats an i1 as a number, which a predicate register cannot.
bool counts_with_truth(const Value& value) {
  const bool is_logic =
      value.op == Op::bit_and || value.op == Op::bit_or || value.op == Op::bit_xor;
  const bool is_resize = value.op == Op::trunc || value.op == Op::sext || value.op == Op::zext;
  if (is_logic || is_resize || only_moves(value.op)) return false;
  const auto is_truth = [](const Value* operand) { return operand->type == Type::i1; };
  return std::ranges::any_of(value.operands(), is_truth) ||
         (value.type == Type::i1 && info(value.op).signature.front() != 'b');
}

// Rewrites an access as several of `piece` bytes.
void access_in_pieces(Value* access, unsigned piece) {
  Builder builder(access);
  const bool is_load = access->op == Op::load;
  const Type type = access->type_accessed();
  const Type whole = integer_type(bytes_of(type) * 8);
  const Type part = integer_type(piece * 8);
  const Type bits = integer_type(bits_of(type));
  Value* value = is_load ? builder.constant(whole, 0)
                         : builder.resize(builder.bitcast(access->operand(1), bits), whole, false);
  for (unsigned at = 0; at < bytes_of(type); at += piece) {
    Value* address = builder.offset(access->operand(0), at);
    Value* shift = builder.i32(std::int64_t{at} * 8);
    Value* stored =
        is_load ? nullptr : builder.resize(builder.binary(Op::lshr, value, shift), part, false);
    Value* copy = Cloner(builder.function()).copy(*access, builder);
    copy->set_operand(0, address);
    copy->align = piece;
    if (is_load) {
      copy->type = part;
      value = builder.binary(Op::bit_or, value,
                             builder.binary(Op::shl, builder.resize(copy, whole, false), shift));
    } else {
      copy->set_operand(1, stored);
    }
  }
  if (is_load) access->replace_uses_with(builder.bitcast(builder.resize(value, bits, false), type));
  access->erase();
}

// libgcc's name for an operation on i128 that the device library does, or nothing.
LibraryCall helper_for(const Value& value) {
  const bool is_single = involves(value, Type::f32);
  switch (value.op) {
    case Op::sdiv: return "__divti3";
    case Op::udiv: return "__udivti3";
    case Op::srem: return "__modti3";
    case Op::urem: return "__umodti3";
    case Op::stof: return is_single ? LibraryCall("__floattisf") : LibraryCall("__floattidf");
    case Op::utof: return is_single ? LibraryCall("__floatuntisf") : LibraryCall("__floatuntidf");
    case Op::ftos: return is_single ? LibraryCall("__fixsfti") : LibraryCall("__fixdfti");
    case Op::ftou: return is_single ? LibraryCall("__fixunssfti") : LibraryCall("__fixunsdfti");
    default: return {};
  }
}

void switch_to_branches(Value* choice) {
  Block* from = choice->block();
  std::map<Block*, Block*> edges;
  for (Block* target : std::vector(choice->blocks))
    if (!edges.contains(target)) {
      Block* edge = split_edge(from, target);
      edges[target] = edges[edge] = edge;
    }
  Builder builder(choice);
  for (std::size_t i = 1; i < choice->operands().size(); i++) {
    Block* next = from->function.add_block();
    builder.branch(builder.binary(Op::eq, choice->operand(0), choice->operand(i)),
                   choice->blocks[i], next);
    builder.move_to(next);
  }
  builder.jump(choice->blocks[0]);
  choice->erase();
}

// Returns whether it changed anything.
bool legalize_one(Unit& unit, Value* value) {
  if (legalize_atomic(unit, value)) return true;
  if (value->op == Op::load || value->op == Op::store) {
    const unsigned bytes = analysis::bytes_accessed(*value);
    const unsigned piece = std::min({value->align, bytes, 8U});
    const Type type = value->type_accessed();
    if (piece == bytes && type != Type::i1) return false;
    access_in_pieces(value, piece);
  } else if (value->op == Op::select_case) {
    switch_to_branches(value);
  } else if (!value->is(OpInfo::pure)) {
    return false;
  } else if (involves(*value, Type::f16) && !only_moves(value->op) && value->op != Op::fconvert) {
    widen(value, Type::f16, value->op == Op::fma ? Type::f64 : Type::f32);
  } else if (counts_with_truth(*value)) {
    widen(value, Type::i1, Type::i32);
  } else if (involves(*value, Type::i128) && !helper_for(*value).name.empty()) {
    value->replace_with(
        Builder(value).call(unit.require(helper_for(*value)).name, value->type, value->operands()));
  } else {
    return false;
  }
  return true;
}

}  // namespace

// A rewrite may use other illegal operations, or functions that it imports.
void legalize(Unit& unit) {
  std::set<const Function*> done;
  while (done.size() < unit.module.functions.size())
    for (Function* function : unit.functions()) {
      if (!done.insert(function).second) continue;
      for (bool changed = true; std::exchange(changed, false);) {
        expand_copies(*function);
        const std::vector<Value*> all = function->instructions();
        for (Value* value : std::vector(all.rbegin(), all.rend()))
          changed |= legalize_one(unit, value);
      }
    }
}

}  // namespace gangway::passes
