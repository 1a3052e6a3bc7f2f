// SPDX-License-Identifier: GPL-3.0-or-later
#include "nvptx-target/ir/builder.h"

namespace gangway::ir {

Value* Builder::emit(Op op, Type type, const std::vector<Value*>& operands,
                     std::int64_t immediate) {
  Value* value = function().create(op, type, operands);
  value->immediate = immediate;
  value->location = location;
  value->move_to(block(), before_);
  return value;
}

Value* Builder::binary(Op op, Value* a, Value* b, std::uint32_t flags) {
  Value* value = emit(op, info(op).signature.front() == 'b' ? Type::i1 : a->type, {a, b});
  value->flags = flags;
  return value;
}

Value* Builder::binary_constant(Op op, Value* a, std::int64_t b, std::uint32_t flags) {
  return binary(op, a, constant(a->type, b), flags);
}

Value* Builder::select(Value* condition, Value* if_true, Value* if_false) {
  return emit(Op::select, if_true->type, {condition, if_true, if_false});
}

Value* Builder::logical_not(Value* condition) { return binary_constant(Op::bit_xor, condition, 1); }

Value* Builder::divide_rounding_up(Value* a, Value* b) {
  Value* quotient = binary(Op::udiv, a, b);
  Value* is_ragged = binary(Op::ne, binary(Op::mul, quotient, b), a);
  return binary(Op::add, quotient, resize(is_ragged, a->type, false));
}

Value* Builder::resize(Value* value, Type type, bool is_signed) {
  if (value->type == type) return value;
  const Op extension = is_signed ? Op::sext : Op::zext;
  return emit(bits_of(type) < bits_of(value->type) ? Op::trunc : extension, type, {value});
}

Value* Builder::bitcast(Value* value, Type type) {
  return value->type == type ? value : emit(Op::bitcast, type, {value});
}

Value* Builder::reinterpret(Value* value, Type type) {
  Value* bits = bitcast(value, integer_type(bits_of(value->type)));
  return bitcast(resize(bits, integer_type(bits_of(type)), false), type);
}

Value* Builder::offset(Value* pointer, Value* bytes) {
  return emit(Op::offset, Type::ptr, {pointer, bytes});
}

Value* Builder::offset(Value* pointer, std::int64_t bytes) {
  return bytes == 0 ? pointer : offset(pointer, i64(bytes));
}

Value* Builder::load(Type type, Value* address, std::uint32_t flags) {
  Value* access = emit(Op::load, type, {address});
  access->align = bytes_of(type);
  access->flags = flags;
  return access;
}

Value* Builder::store(Value* address, Value* value, std::uint32_t flags) {
  Value* access = emit(Op::store, Type::none, {address, value});
  access->align = bytes_of(value->type);
  access->flags = flags;
  return access;
}

Value* Builder::stack_slot(std::int64_t bytes, unsigned align) const {
  Value* slot = function().create(Op::alloca, Type::ptr);
  slot->immediate = bytes;
  slot->align = align;
  slot->location = location;
  slot->move_to(function().entry(), function().entry()->first());
  return slot;
}

Value* Builder::call(const std::string& callee, Type result, const std::vector<Value*>& arguments) {
  Value* value = emit(Op::call, result, {function().symbol(callee)});
  for (Value* argument : arguments) value->add_operand(argument);
  return value;
}

Value* Builder::special(Special which) {
  return emit(Op::special, Type::i32, {}, static_cast<std::int64_t>(which));
}

Value* Builder::phi(Type type) const {
  Value* value = function().create(Op::phi, type);
  value->move_to(block(), block()->first_ordinary());
  return value;
}

Value* Builder::jump(Block* to) {
  Value* value = emit(Op::jump, Type::none);
  value->blocks = {to};
  return value;
}

Value* Builder::branch(Value* condition, Block* if_true, Block* if_false) {
  Value* value = emit(Op::branch, Type::none, {condition});
  value->blocks = {if_true, if_false};
  return value;
}

}  // namespace gangway::ir
