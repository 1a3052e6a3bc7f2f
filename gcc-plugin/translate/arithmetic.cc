// SPDX-License-Identifier: GPL-3.0-or-later
// GIMPLE's assignments: arithmetic, comparisons and conversions.
#include "gcc-plugin/translate/context.h"

namespace gangway::plugin {
namespace {

using ir::Op;
using ir::Type;
using ir::Value;

[[noreturn]] void refuse(tree_code code) {
  throw Unsupported(std::string("Gangway cannot translate ") + get_tree_code_name(code));
}

// Pointers and bits have no arithmetic of their own.
Value* as_number(ir::Builder& builder, Value* value) {
  if (value->type == Type::ptr) return builder.bitcast(value, Type::i64);
  return value->type == Type::i1 ? builder.resize(value, Type::i32, false) : value;
}

Value* compare_floats(ir::Builder& builder, tree_code code, Value* a, Value* b) {
  switch (code) {
    case EQ_EXPR: return builder.binary(Op::feq, a, b);
    case NE_EXPR: return builder.binary(Op::fne, a, b);
    case LT_EXPR: return builder.binary(Op::flt, a, b);
    case LE_EXPR: return builder.binary(Op::fle, a, b);
    case GT_EXPR: return builder.binary(Op::flt, b, a);
    case GE_EXPR: return builder.binary(Op::fle, b, a);
    case UNORDERED_EXPR: return builder.binary(Op::unordered, a, b);
    case LTGT_EXPR: {
      Value* less = builder.binary(Op::flt, a, b);
      return builder.binary(Op::bit_or, less, builder.binary(Op::flt, b, a));
    }
    case ORDERED_EXPR: return builder.logical_not(compare_floats(builder, UNORDERED_EXPR, a, b));
    case UNEQ_EXPR: return builder.logical_not(compare_floats(builder, LTGT_EXPR, a, b));
    case UNLT_EXPR: return builder.logical_not(compare_floats(builder, GE_EXPR, a, b));
    case UNLE_EXPR: return builder.logical_not(compare_floats(builder, GT_EXPR, a, b));
    case UNGT_EXPR: return builder.logical_not(compare_floats(builder, LE_EXPR, a, b));
    case UNGE_EXPR: return builder.logical_not(compare_floats(builder, LT_EXPR, a, b));
    default: refuse(code);
  }
}

Value* compare_scalars(ir::Builder& builder, tree_code code, tree type, Value* a, Value* b) {
  require_arithmetic(type);
  if (ir::is_float(a->type)) return compare_floats(builder, code, a, b);
  if (a->type == Type::i1) {
    if (code == NE_EXPR) return b->is_constant(0) ? a : builder.binary(Op::bit_xor, a, b);
    if (code == EQ_EXPR) return builder.logical_not(compare_scalars(builder, NE_EXPR, type, a, b));
    a = as_number(builder, a);
    b = as_number(builder, b);
  }
  const Op less = TYPE_UNSIGNED(type) ? Op::ult : Op::slt;
  const Op at_most = TYPE_UNSIGNED(type) ? Op::ule : Op::sle;
  switch (code) {
    case EQ_EXPR: return builder.binary(Op::eq, a, b);
    case NE_EXPR: return builder.binary(Op::ne, a, b);
    case LT_EXPR: return builder.binary(less, a, b);
    case LE_EXPR: return builder.binary(at_most, a, b);
    case GT_EXPR: return builder.binary(less, b, a);
    case GE_EXPR: return builder.binary(at_most, b, a);
    default: refuse(code);
  }
}

Value* float_operation(ir::Builder& builder, tree_code code, const Parts& operands) {
  static const std::map<tree_code, Op> operations = {
      {PLUS_EXPR, Op::fadd}, {MINUS_EXPR, Op::fsub},  {MULT_EXPR, Op::fmul}, {RDIV_EXPR, Op::fdiv},
      {MIN_EXPR, Op::fmin},  {NEGATE_EXPR, Op::fneg}, {MAX_EXPR, Op::fmax},  {ABS_EXPR, Op::fabs},
  };
  const auto found = operations.find(code);
  if (found == operations.end()) refuse(code);
  Value* result = builder.emit(found->second, operands[0]->type, operands);
  result->flags = float_flags();
  return result;
}

// A quotient rounded down or up, or the remainder that goes with it.
Value* rounded_division(ir::Builder& builder, tree_code code, bool is_signed, Value* a, Value* b) {
  const bool rounds_down = code == FLOOR_DIV_EXPR || code == FLOOR_MOD_EXPR;
  Value* remainder = builder.binary(is_signed ? Op::srem : Op::urem, a, b);
  Value* is_negative =
      is_signed ? builder.binary_constant(Op::slt, builder.binary(Op::bit_xor, remainder, b), 0)
                : builder.constant(Type::i1, 0);
  Value* is_inexact = builder.binary_constant(Op::ne, remainder, 0);
  Value* adjusts = builder.binary(Op::bit_and, is_inexact,
                                  rounds_down ? is_negative : builder.logical_not(is_negative));
  if (code == FLOOR_MOD_EXPR || code == CEIL_MOD_EXPR)
    return builder.select(adjusts, builder.binary(rounds_down ? Op::add : Op::sub, remainder, b),
                          remainder);
  Value* quotient = builder.binary(is_signed ? Op::sdiv : Op::udiv, a, b);
  return builder.binary(rounds_down ? Op::sub : Op::add, quotient,
                        builder.resize(adjusts, a->type, false));
}

Value* rotation(ir::Builder& builder, tree_code code, Value* value, Value* count) {
  const std::int64_t mask = ir::bits_of(value->type) - 1;
  count = builder.resize(count, Type::i32, false);
  Value* forward = builder.binary_constant(Op::bit_and, count, mask);
  Value* back =
      builder.binary_constant(Op::bit_and, builder.binary(Op::sub, builder.i32(0), count), mask);
  if (code == RROTATE_EXPR) std::swap(forward, back);
  Value* high = builder.binary(Op::shl, value, forward);
  return builder.binary(Op::bit_or, high, builder.binary(Op::lshr, value, back));
}

Value* integer_operation(ir::Builder& builder, tree_code code, tree type, Value* a, Value* b) {
  const bool is_signed = !TYPE_UNSIGNED(type);
  const std::uint32_t no_wrap =
      INTEGRAL_TYPE_P(type) && TYPE_OVERFLOW_UNDEFINED(type) ? ir::nsw : std::uint32_t{0};
  const auto by_sign = [&](Op if_signed, Op if_unsigned) {
    return builder.binary(is_signed ? if_signed : if_unsigned, a, b);
  };
  switch (code) {
    case PLUS_EXPR: return builder.binary(Op::add, a, b, no_wrap);
    case MINUS_EXPR:
    case POINTER_DIFF_EXPR: return builder.binary(Op::sub, a, b, no_wrap);
    case MULT_EXPR: return builder.binary(Op::mul, a, b, no_wrap);
    case NEGATE_EXPR: return builder.binary(Op::sub, builder.constant(a->type, 0), a, no_wrap);
    case ABS_EXPR: return is_signed ? builder.emit(Op::abs, a->type, {a}) : a;
    case ABSU_EXPR: return builder.emit(Op::abs, a->type, {a});
    case MULT_HIGHPART_EXPR: return by_sign(Op::smul_high, Op::umul_high);
    case EXACT_DIV_EXPR:
      if (b->is_constant() && b->immediate > 0 && pow2p_hwi(b->immediate))
        return builder.binary(is_signed ? Op::ashr : Op::lshr, a,
                              builder.i32(exact_log2(b->immediate)));
      [[fallthrough]];
    case TRUNC_DIV_EXPR: return by_sign(Op::sdiv, Op::udiv);
    case TRUNC_MOD_EXPR: return by_sign(Op::srem, Op::urem);
    case FLOOR_DIV_EXPR:
    case FLOOR_MOD_EXPR:
    case CEIL_DIV_EXPR:
    case CEIL_MOD_EXPR: return rounded_division(builder, code, is_signed, a, b);
    case MIN_EXPR: return by_sign(Op::smin, Op::umin);
    case MAX_EXPR: return by_sign(Op::smax, Op::umax);
    case LSHIFT_EXPR: return builder.binary(Op::shl, a, b);
    case RSHIFT_EXPR: return by_sign(Op::ashr, Op::lshr);
    case LROTATE_EXPR:
    case RROTATE_EXPR: return rotation(builder, code, a, b);
    case BIT_AND_EXPR: return builder.binary(Op::bit_and, a, b);
    case BIT_IOR_EXPR: return builder.binary(Op::bit_or, a, b);
    case BIT_XOR_EXPR: return builder.binary(Op::bit_xor, a, b);
    case BIT_NOT_EXPR: return builder.binary_constant(Op::bit_xor, a, -1);
    default: refuse(code);
  }
}

bool is_bitwise(tree_code code) {
  return code == BIT_AND_EXPR || code == BIT_IOR_EXPR || code == BIT_XOR_EXPR ||
         code == BIT_NOT_EXPR;
}

// One part of the result, of type `to`, from that part of each operand, of type `from`.
Value* scalar_operation(Context& context, tree_code code, tree from, tree to, Parts operands) {
  ir::Builder& builder = context.builder;
  if (CONVERT_EXPR_CODE_P(code) || code == FLOAT_EXPR || code == FIX_TRUNC_EXPR)
    return convert(context, operands[0], from, to);
  if (TREE_CODE_CLASS(code) == tcc_comparison) {
    Value* holds = compare_scalars(builder, code, from, operands[0], operands[1]);
    return builder.resize(holds, register_type(to),
                          !TYPE_UNSIGNED(to) && TREE_CODE(to) == BOOLEAN_TYPE);
  }
  require_arithmetic(to);
  if (SCALAR_FLOAT_TYPE_P(to)) return float_operation(builder, code, operands);
  if (operands[0]->type != Type::i1 || !is_bitwise(code))
    for (Value*& operand : operands) operand = as_number(builder, operand);
  Value* result = integer_operation(builder, code, to, operands.front(), operands.back());
  return to_register(context, result, to, !TYPE_UNSIGNED(to));
}

Parts operation_on_parts(Context& context, gassign* statement) {
  std::vector<Parts> operands;
  for (unsigned i = 1; i < gimple_num_ops(statement); i++)
    operands.push_back(read(context, gimple_op(statement, i)));
  tree from = shape_of(TREE_TYPE(gimple_assign_rhs1(statement))).part;
  const auto [to, count] = shape_of(TREE_TYPE(gimple_assign_lhs(statement)));
  Parts result;
  for (unsigned i = 0; i < count; i++) {
    Parts scalars;
    // A vector may be shifted by a scalar.
    for (const Parts& operand : operands) scalars.push_back(operand[i % operand.size()]);
    result.push_back(
        scalar_operation(context, gimple_assign_rhs_code(statement), from, to, scalars));
  }
  return result;
}

Parts selection(Context& context, gassign* statement) {
  const Parts conditions = read(context, gimple_assign_rhs1(statement));
  const Parts if_true = read(context, gimple_assign_rhs2(statement));
  Parts result = read(context, gimple_assign_rhs3(statement));
  for (std::size_t i = 0; i < result.size(); i++) {
    Value* holds = conditions[i % conditions.size()];
    if (holds->type != Type::i1) holds = context.builder.binary_constant(Op::ne, holds, 0);
    result[i] = context.builder.select(holds, if_true[i], result[i]);
  }
  return result;
}

Parts permutation(Context& context, gassign* statement) {
  ir::Builder& builder = context.builder;
  Parts sources = read(context, gimple_assign_rhs1(statement));
  std::ranges::copy(read(context, gimple_assign_rhs2(statement)), std::back_inserter(sources));
  Parts result = read(context, gimple_assign_rhs3(statement));
  for (Value*& element : result) {
    Value* index = builder.binary_constant(Op::bit_and, element, std::ssize(sources) - 1);
    element = sources.front();
    for (std::int64_t i = 1; i < std::ssize(sources); i++)
      element = builder.select(builder.binary_constant(Op::eq, index, i), sources[i], element);
  }
  return result;
}

Parts insertion(Context& context, gassign* statement) {
  tree whole = gimple_assign_rhs1(statement);
  tree piece = gimple_assign_rhs2(statement);
  const std::uint64_t first = tree_to_uhwi(gimple_assign_rhs3(statement));
  if (VECTOR_TYPE_P(TREE_TYPE(whole))) {
    const MemoryAccess slot = temporary(context, TREE_TYPE(whole));
    store_operand(context, slot, whole);
    Value* place = context.builder.offset(slot.address, static_cast<std::int64_t>(first / 8));
    store_operand(context, {place, TYPE_ALIGN_UNIT(TREE_TYPE(TREE_TYPE(whole)))}, piece);
    return load(context, slot, TREE_TYPE(whole));
  }
  if (!INTEGRAL_TYPE_P(TREE_TYPE(piece))) refuse(BIT_INSERT_EXPR);
  ir::Builder& builder = context.builder;
  Value* old = read_scalar(context, whole);
  const wide_int mask =
      wi::shifted_mask(first, TYPE_PRECISION(TREE_TYPE(piece)), false, ir::bits_of(old->type));
  Value* moved = builder.binary(Op::shl, read_integer(context, piece, old->type),
                                builder.i32(static_cast<std::int64_t>(first)));
  Value* changes = builder.binary(Op::bit_xor, old, moved);
  changes = builder.binary(Op::bit_and, changes, integer_constant(context, old->type, mask));
  return {builder.binary(Op::bit_xor, old, changes)};
}

Parts evaluate(Context& context, gassign* statement) {
  tree first = gimple_assign_rhs1(statement);
  tree second = gimple_assign_rhs2(statement);
  const tree_code code = gimple_assign_rhs_code(statement);
  if (gimple_assign_single_p(statement) || code == PAREN_EXPR) return read(context, first);
  switch (code) {
    case POINTER_PLUS_EXPR: {
      Value* base = read_scalar(context, first);
      return {context.builder.offset(base, byte_offset(context, second))};
    }
    case COMPLEX_EXPR: return {read_scalar(context, first), read_scalar(context, second)};
    case COND_EXPR:
    case VEC_COND_EXPR: return selection(context, statement);
    case VEC_PERM_EXPR: return permutation(context, statement);
    case BIT_INSERT_EXPR: return insertion(context, statement);
    default: break;
  }
  tree type = TREE_TYPE(gimple_assign_lhs(statement));
  if (TREE_CODE_CLASS(code) == tcc_comparison && is_scalar(type))
    return {to_register(context, compare(context, code, first, second), type, false)};
  return operation_on_parts(context, statement);
}

}  // namespace

std::uint32_t float_flags() {
  std::uint32_t flags = 0;
  if (flag_fp_contract_mode == FP_CONTRACT_FAST) flags |= ir::contract;
  if (flag_unsafe_math_optimizations) flags |= ir::fast;
  return flags;
}

Value* to_register(Context& context, Value* value, tree type, bool is_signed) {
  ir::Builder& builder = context.builder;
  const Type wanted = register_type(type);
  if (value->type == Type::ptr && wanted == Type::ptr) return value;
  if (value->type == Type::ptr) value = builder.bitcast(value, Type::i64);
  if (wanted == Type::ptr)
    return builder.bitcast(builder.resize(value, Type::i64, is_signed), Type::ptr);
  value = builder.resize(value, wanted, is_signed);
  if (!INTEGRAL_TYPE_P(type) || TYPE_PRECISION(type) == ir::bits_of(wanted)) return value;
  Value* spare = builder.i32(ir::bits_of(wanted) - TYPE_PRECISION(type));
  return builder.binary(TYPE_UNSIGNED(type) ? Op::lshr : Op::ashr,
                        builder.binary(Op::shl, value, spare), spare);
}

Value* convert(Context& context, Value* value, tree from, tree to) {
  ir::Builder& builder = context.builder;
  const bool from_float = SCALAR_FLOAT_TYPE_P(from);
  const bool to_float = SCALAR_FLOAT_TYPE_P(to);
  if (!from_float && !to_float) return to_register(context, value, to, !TYPE_UNSIGNED(from));
  if (TYPE_MODE(from) == TYPE_MODE(to)) return value;
  require_arithmetic(from);
  require_arithmetic(to);
  if (from_float && to_float) return builder.emit(Op::fconvert, register_type(to), {value});
  if (to_float)
    return builder.emit(TYPE_UNSIGNED(from) ? Op::utof : Op::stof, register_type(to),
                        {as_number(builder, value)});
  // Like the host, a narrow result is the low bits of an int.
  const bool is_signed = !TYPE_UNSIGNED(to) || TYPE_PRECISION(to) < 32;
  return to_register(context,
                     builder.emit(is_signed ? Op::ftos : Op::ftou, passed_type(to), {value}), to,
                     is_signed);
}

Value* compare(Context& context, tree_code code, tree a, tree b) {
  const Parts left = read(context, a);
  const Parts right = read(context, b);
  tree type = shape_of(TREE_TYPE(a)).part;
  Value* result = compare_scalars(context.builder, code, type, left[0], right[0]);
  // Values of several parts are only ever equal or not.
  for (std::size_t i = 1; i < left.size(); i++)
    result =
        context.builder.binary(code == EQ_EXPR ? Op::bit_and : Op::bit_or, result,
                               compare_scalars(context.builder, code, type, left[i], right[i]));
  return result;
}

void translate_assignment(Context& context, gassign* statement) {
  if (gimple_clobber_p(statement)) return;
  tree target = gimple_assign_lhs(statement);
  if (is_gimple_reg_type(TREE_TYPE(target)))
    write(context, target, evaluate(context, statement));
  else
    assign_aggregate(context, target, gimple_assign_rhs1(statement));
}

}  // namespace gangway::plugin
