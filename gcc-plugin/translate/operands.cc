// SPDX-License-Identifier: GPL-3.0-or-later
// GIMPLE operands as IR values.
#include "gcc-plugin/translate/context.h"

namespace gangway::plugin {
namespace {

using ir::Op;
using ir::Type;
using ir::Value;

Value* float_constant(Context& context, tree constant) {
  std::array<unsigned char, 16> bytes{};
  const int size = native_encode_expr(constant, bytes.data(), bytes.size());
  const Type type = register_type(TREE_TYPE(constant));
  return integer_constant(context, type, wi::from_buffer(bytes.data(), size));
}

Parts integer_parts(Context& context, tree constant) {
  const auto [part, count] = shape_of(TREE_TYPE(constant));
  const Type type = register_type(part);
  const unsigned bits = ir::bits_of(type);
  Parts parts;
  for (unsigned i = 0; i < count; i++) {
    const widest_int shifted = wi::arshift(wi::to_widest(constant), i * bits);
    parts.push_back(integer_constant(context, type, wide_int::from(shifted, bits, SIGNED)));
  }
  return parts;
}

Parts vector_parts(Context& context, tree vector) {
  const auto [element, count] = shape_of(TREE_TYPE(vector));
  Parts parts;
  if (TREE_CODE(vector) == VECTOR_CST) {
    for (unsigned i = 0; i < count; i++)
      parts.push_back(read_scalar(context, VECTOR_CST_ELT(vector, i)));
  } else {
    for (const constructor_elt& piece : CONSTRUCTOR_ELTS(vector))
      std::ranges::copy(read(context, piece.value), std::back_inserter(parts));
  }
  parts.resize(count, context.builder.constant(register_type(element), 0));
  return parts;
}

// A scalar's bits, as an integer of its size.
Value* bits_of_scalar(Context& context, tree operand) {
  Value* value = read_scalar(context, operand);
  const Type bits = ir::integer_type(ir::bits_of(memory_type(TREE_TYPE(operand))));
  return value->type == Type::i1 ? context.builder.resize(value, bits, false)
                                 : context.builder.bitcast(value, bits);
}

Value* scalar_from_bits(Context& context, Value* bits, tree type) {
  if (!SCALAR_FLOAT_TYPE_P(type)) return to_register(context, bits, type, false);
  const Type wanted = register_type(type);
  ir::Builder& builder = context.builder;
  return builder.bitcast(builder.resize(bits, ir::integer_type(ir::bits_of(wanted)), false),
                         wanted);
}

// A piece or another view of a value that is not in memory, if that needs no stack slot.
std::optional<Parts> read_within_register(Context& context, tree reference) {
  tree type = TREE_TYPE(reference);
  tree whole = TREE_OPERAND(reference, 0);
  const bool is_register = TREE_CODE(whole) == SSA_NAME || is_gimple_min_invariant(whole);
  if (!is_register || !is_scalar(type) || !is_gimple_reg_type(TREE_TYPE(whole)))
    return std::nullopt;
  const tree_code code = TREE_CODE(reference);
  if (code == REALPART_EXPR || code == IMAGPART_EXPR)
    return Parts{read(context, whole)[code == IMAGPART_EXPR]};
  if (code != VIEW_CONVERT_EXPR && code != BIT_FIELD_REF) return std::nullopt;
  const auto first = code == BIT_FIELD_REF ? tree_to_shwi(TREE_OPERAND(reference, 2)) : 0;
  if (is_scalar(TREE_TYPE(whole))) {
    Value* bits = bits_of_scalar(context, whole);
    if (first != 0) bits = context.builder.binary(Op::lshr, bits, context.builder.i32(first));
    return Parts{scalar_from_bits(context, bits, type)};
  }
  const auto width = 8 * int_size_in_bytes(type);
  if (!types_compatible_p(type, shape_of(TREE_TYPE(whole)).part) || first % width != 0)
    return std::nullopt;
  return Parts{read(context, whole)[first / width]};
}

}  // namespace

Value* integer_constant(Context& context, Type type, const wide_int& bits) {
  ir::Builder& builder = context.builder;
  if (wi::fits_shwi_p(bits)) return builder.constant(type, bits.to_shwi());
  Value* high = builder.binary(Op::shl, builder.constant(type, bits.elt(1)), builder.i32(64));
  return builder.binary(Op::bit_or, high, builder.resize(builder.i64(bits.elt(0)), type, false));
}

Parts undefined_value(Context& context, tree type) {
  const auto [part, count] = shape_of(type);
  Parts parts(count, context.function.undefined(register_type(part)));
  return parts;
}

Parts read(Context& context, tree operand) {
  switch (TREE_CODE(operand)) {
    case SSA_NAME: {
      const Parts& known = context.names[SSA_NAME_VERSION(operand)];
      return known.empty() ? undefined_value(context, TREE_TYPE(operand)) : known;
    }
    case INTEGER_CST: return integer_parts(context, operand);
    case REAL_CST: return {float_constant(context, operand)};
    case COMPLEX_CST:
      return {read_scalar(context, TREE_REALPART(operand)),
              read_scalar(context, TREE_IMAGPART(operand))};
    case VECTOR_CST:
    case CONSTRUCTOR: return vector_parts(context, operand);
    case ADDR_EXPR: return {address_of(context, TREE_OPERAND(operand, 0))};
    case OBJ_TYPE_REF: return read(context, OBJ_TYPE_REF_EXPR(operand));
    default: break;
  }
  if (COMPARISON_CLASS_P(operand))
    return {
        compare(context, TREE_CODE(operand), TREE_OPERAND(operand, 0), TREE_OPERAND(operand, 1))};
  if (handled_component_p(operand))
    if (std::optional<Parts> parts = read_within_register(context, operand))
      return std::move(*parts);
  return load_reference(context, operand);
}

Value* read_scalar(Context& context, tree operand) { return read(context, operand).front(); }

Value* read_integer(Context& context, tree operand, Type type) {
  Value* value = read_scalar(context, operand);
  if (value->type == Type::ptr) value = context.builder.bitcast(value, Type::i64);
  if (value->is_constant() && value->type != Type::i128)
    return integer_constant(context, type,
                            wide_int::from(wi::shwi(value->immediate, ir::bits_of(value->type)),
                                           ir::bits_of(type), TYPE_SIGN(TREE_TYPE(operand))));
  return context.builder.resize(value, type, !TYPE_UNSIGNED(TREE_TYPE(operand)));
}

void write(Context& context, tree target, const Parts& value) {
  if (TREE_CODE(target) == SSA_NAME)
    context.names[SSA_NAME_VERSION(target)] = value;
  else
    store_reference(context, target, value);
}

}  // namespace gangway::plugin
