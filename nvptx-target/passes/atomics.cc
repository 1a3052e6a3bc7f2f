// SPDX-License-Identifier: GPL-3.0-or-later
#include "nvptx-target/passes/atomics.h"

#include <algorithm>

#include "nvptx-target/analysis/aliasing.h"
#include "nvptx-target/ir/edit.h"
#include "nvptx-target/ir/structure.h"
#include "nvptx-target/passes/passes.h"

namespace gangway::passes {
namespace {

using namespace ir;

bool is_update(const Value& value) {
  return value.op == Op::atomic || value.op == Op::exchange || value.op == Op::compare_swap;
}

bool is_native(const Value& value) {
  if (bits_of(value.type) < 32) return false;
  if (value.op != Op::atomic) return true;
  return is_float(value.type) ? value.combiner == Op::fadd : value.combiner != Op::mul;
}

// What an atomic operation leaves in memory, given what it found.
Value* updated(Builder& builder, const Value& atomic, Value* old) {
  if (atomic.op == Op::atomic) return builder.binary(atomic.combiner, old, atomic.operand(1));
  if (atomic.op == Op::exchange) return atomic.operand(1);
  const Type bits = integer_type(bits_of(old->type));
  Value* matches =
      builder.binary(Op::eq, builder.bitcast(old, bits), builder.bitcast(atomic.operand(1), bits));
  return builder.select(matches, atomic.operand(2), old);
}

// Compares and swaps the aligned word around the operand until no other thread comes between.
Value* by_compare_swap(Builder& builder, const Value& atomic) {
  const Type bits = integer_type(bits_of(atomic.type));
  const Type word = bits == Type::i64 ? Type::i64 : Type::i32;
  Value* address = atomic.operand(0);
  Value* shift = builder.i64(0);
  if (bits != word) {
    Value* bytes = builder.binary_constant(Op::bit_and, builder.bitcast(address, Type::i64), 3);
    address = builder.offset(address, builder.binary(Op::sub, builder.i64(0), bytes));
    shift = builder.binary_constant(Op::mul, bytes, 8);
  }
  const auto placed = [&](Value* value) {
    return builder.binary(Op::shl, builder.resize(builder.bitcast(value, bits), word, false),
                          shift);
  };
  const Variable guess(builder, builder.load(word, address, is_atomic));
  Value* old = nullptr;
  do_while(builder, [&] {
    Value* expected = guess.get(builder);
    old = builder.bitcast(builder.resize(builder.binary(Op::lshr, expected, shift), bits, false),
                          atomic.type);
    Value* rest = builder.binary(Op::bit_xor, expected, placed(old));
    Value* wanted = builder.binary(Op::bit_or, rest, placed(updated(builder, atomic, old)));
    Value* found = builder.emit(Op::compare_swap, word, {address, expected, wanted});
    found->flags = atomic.flags;
    guess.set(builder, found);
    return builder.binary(Op::ne, found, expected);
  });
  return old;
}

// No GPU before sm_90 has 16-byte atomics.
Value* under_lock(Unit& unit, Builder& builder, const Value& atomic) {
  builder.call(unit.require("GOMP_atomic_start").name, Type::none, {});
  Value* old = builder.load(Type::i128, atomic.operand(0), is_volatile);
  if (atomic.op != Op::load)
    builder.store(atomic.operand(0),
                  atomic.op == Op::store ? atomic.operand(1) : updated(builder, atomic, old),
                  is_volatile);
  builder.call(unit.require("GOMP_atomic_end").name, Type::none, {});
  return old;
}

void avoid_stack_atomic(Value* value) {
  if (value->space == Space::local) value->flags &= ~(is_atomic | is_volatile | ordered);
  if (!is_update(*value) || value->space == Space::global || value->space == Space::shared) return;
  Builder builder(value);
  const auto plainly = [&] {
    Value* old = builder.load(value->type, value->operand(0));
    old->space = builder.store(value->operand(0), updated(builder, *value, old))->space =
        value->space;
    return old;
  };
  if (value->space == Space::local) return value->replace_with(plainly());

  Value* test = builder.emit(Op::assembly, Type::tuple, {value->operand(0)});
  test->text = "isspacep.local %0, %1;";
  test->flags = no_memory;
  std::array<Value*, 2> results{};
  if_then(
      builder, builder.emit(Op::extract, Type::i1, {test}), [&] { results[0] = plainly(); },
      [&] { results[1] = Cloner(builder.function()).copy(*value, builder); });
  Value* merged = builder.phi(value->type);
  for (Value* result : results) merged->add_incoming(result, result->block());
  value->replace_with(merged);
}

}  // namespace

void avoid_stack_atomics(Function& function) {
  std::ranges::for_each(function.instructions(), avoid_stack_atomic);
}

bool legalize_atomic(Unit& unit, Value* value) {
  const bool updates = is_update(*value);
  if (!updates && !value->has(is_atomic)) return false;
  Builder builder(value);
  if (analysis::bytes_accessed(*value) == 16)
    value->replace_with(under_lock(unit, builder, *value));
  else if (updates && !is_native(*value))
    value->replace_with(by_compare_swap(builder, *value));
  else
    return false;
  return true;
}

}  // namespace gangway::passes
