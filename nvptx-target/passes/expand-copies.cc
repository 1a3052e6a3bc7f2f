// SPDX-License-Identifier: GPL-3.0-or-later
#include <algorithm>
#include <bit>

#include "nvptx-target/cost-model.h"
#include "nvptx-target/ir/structure.h"
#include "nvptx-target/passes/passes.h"

namespace gangway::passes {
namespace {

using namespace ir;

bool is_copy_or_fill(const Value& value) { return value.op == Op::copy || value.op == Op::fill; }

unsigned widest_piece(const Value& copy) { return std::clamp(copy.align, 1U, 8U); }

// The piece that a copy or fill writes at an offset.
Value* fetch(Builder& builder, const Value& copy, Value* offset, unsigned bytes) {
  const Type type = integer_type(bytes * 8);
  if (copy.op == Op::copy)
    return builder.load(type, builder.offset(copy.operand(1), offset), copy.flags);
  Value* byte = builder.resize(builder.resize(copy.operand(1), Type::i8, false), type, false);
  return builder.binary_constant(Op::mul, byte, 0x0101010101010101);
}

void put(Builder& builder, const Value& copy, Value* offset, Value* piece) {
  builder.store(builder.offset(copy.operand(0), offset), piece, copy.flags);
}

// All loads come first, so that they are in flight together.
void expand_in_line(Value* copy) {
  Builder builder(copy);
  const std::uint64_t size = copy->operand(2)->immediate;
  std::vector<std::pair<Value*, Value*>> pieces;
  for (std::uint64_t done = 0; done < size;) {
    const unsigned bytes =
        std::min<std::uint64_t>(widest_piece(*copy), std::bit_floor(size - done));
    Value* offset = builder.i64(static_cast<std::int64_t>(done));
    pieces.emplace_back(offset, fetch(builder, *copy, offset, bytes));
    done += bytes;
  }
  for (const auto& [offset, piece] : pieces) put(builder, *copy, offset, piece);
  copy->erase();
}

// Does as many whole pieces as there are from `done` on, and gives the offset after them.
Value* copy_pieces(Builder& builder, const Value& copy, Value* done, unsigned bytes) {
  Value* count =
      builder.binary_constant(Op::udiv, builder.binary(Op::sub, copy.operand(2), done), bytes);
  for_counted(builder, count, [&](Value* i) {
    Value* offset = builder.binary(Op::add, done, builder.binary_constant(Op::mul, i, bytes));
    put(builder, copy, offset, fetch(builder, copy, offset, bytes));
  });
  return builder.binary(Op::add, done, builder.binary_constant(Op::mul, count, bytes));
}

void expand_as_loops(Value* copy) {
  Builder builder(copy);
  copy_pieces(builder, *copy, copy_pieces(builder, *copy, builder.i64(0), widest_piece(*copy)), 1);
  copy->erase();
}

}  // namespace

void expand_as_elements(Value* copy, unsigned bytes) {
  Builder builder(copy);
  copy_pieces(builder, *copy, builder.i64(0), bytes);
  copy->erase();
}

void expand_short_copies(Function& function) {
  for (Value* value : function.instructions())
    if (is_copy_or_fill(*value) && value->operand(2)->is_constant() &&
        unsigned_value(*value->operand(2)) <= cost::max_pieces_in_line * widest_piece(*value))
      expand_in_line(value);
}

void expand_copies(Function& function) {
  expand_short_copies(function);
  for (Value* value : function.instructions())
    if (is_copy_or_fill(*value)) expand_as_loops(value);
}

}  // namespace gangway::passes
