// SPDX-License-Identifier: GPL-3.0-or-later
// GCC's built-in and internal functions that are instructions, not calls, on the device.
#include "gcc-plugin/gcc-versions.h"
#include "gcc-plugin/translate/context.h"

#include "builtins.h"

namespace gangway::plugin {
namespace {

using ir::Op;
using ir::Type;
using ir::Value;

#define CASE_INTEGER_WIDTHS(NAME) \
  case NAME:                      \
  case NAME##L:                   \
  case NAME##LL:                  \
  case NAME##IMAX

Value* argument(Context& context, gcall* call, unsigned i) {
  return read_scalar(context, gimple_call_arg(call, i));
}

MemoryAccess pointed_to(Context& context, gcall* call, unsigned i) {
  tree pointer = gimple_call_arg(call, i);
  // What GCC knows beyond the alignment of numbers holds only for the host's variables.
  const unsigned align = std::clamp(get_pointer_alignment(pointer) / 8, 1U, 8U);
  const bool is_variable = TREE_CODE(pointer) == ADDR_EXPR;
  return {
      read_scalar(context, pointer),
      is_variable ? std::min(align, TYPE_ALIGN_UNIT(TREE_TYPE(TREE_OPERAND(pointer, 0)))) : align};
}

Value* float_instruction(Context& context, Op op, const Parts& operands) {
  Value* result = context.builder.emit(op, operands.front()->type, operands);
  result->flags = float_flags();
  return result;
}

// A call of libm's double function, or of its float twin.
Value* call_libm(Context& context, const std::string& name, Value* x) {
  Value* result = context.builder.call(x->type == Type::f32 ? name + "f" : name, x->type, {x});
  result->flags = ir::no_memory | (float_flags() & ir::fast);
  return result;
}

std::optional<Op> float_opcode(built_in_function code) {
  switch (code) {
    CASE_FLT_FN(BUILT_IN_SQRT) : CASE_FLT_FN_FLOATN_NX(BUILT_IN_SQRT) : return Op::sqrt;
    CASE_FLT_FN(BUILT_IN_FMA) : CASE_FLT_FN_FLOATN_NX(BUILT_IN_FMA) : return Op::fma;
    CASE_FLT_FN(BUILT_IN_FABS) : CASE_FLT_FN_FLOATN_NX(BUILT_IN_FABS) : return Op::fabs;
    CASE_FLT_FN(BUILT_IN_FMIN) : CASE_FLT_FN_FLOATN_NX(BUILT_IN_FMIN) : return Op::fmin;
    CASE_FLT_FN(BUILT_IN_FMAX) : CASE_FLT_FN_FLOATN_NX(BUILT_IN_FMAX) : return Op::fmax;
    CASE_FLT_FN(BUILT_IN_COPYSIGN) : CASE_FLT_FN_FLOATN_NX(BUILT_IN_COPYSIGN) : return Op::copysign;
    CASE_FLT_FN(BUILT_IN_FLOOR) : CASE_FLT_FN_FLOATN_NX(BUILT_IN_FLOOR) : return Op::floor;
    CASE_FLT_FN(BUILT_IN_CEIL) : CASE_FLT_FN_FLOATN_NX(BUILT_IN_CEIL) : return Op::ceil;
    CASE_FLT_FN(BUILT_IN_TRUNC) : CASE_FLT_FN_FLOATN_NX(BUILT_IN_TRUNC) : return Op::ftrunc;
    CASE_FLT_FN(BUILT_IN_RINT)
        : CASE_FLT_FN_FLOATN_NX(BUILT_IN_RINT)
        : CASE_FLT_FN(BUILT_IN_ROUNDEVEN)
        : CASE_FLT_FN_FLOATN_NX(BUILT_IN_ROUNDEVEN)
        : CASE_FLT_FN(BUILT_IN_NEARBYINT)
        : CASE_FLT_FN_FLOATN_NX(BUILT_IN_NEARBYINT) : return Op::rint;
    default: return std::nullopt;
  }
}

// For the functions that round to an integer type, the value still as a float.
Value* rounded(Context& context, built_in_function code, Value* x) {
  switch (code) {
    CASE_FLT_FN(BUILT_IN_IFLOOR)
        : CASE_FLT_FN(BUILT_IN_LFLOOR)
        : CASE_FLT_FN(BUILT_IN_LLFLOOR) : return float_instruction(context, Op::floor, {x});
    CASE_FLT_FN(BUILT_IN_ICEIL)
        : CASE_FLT_FN(BUILT_IN_LCEIL)
        : CASE_FLT_FN(BUILT_IN_LLCEIL) : return float_instruction(context, Op::ceil, {x});
    CASE_FLT_FN(BUILT_IN_IRINT)
        : CASE_FLT_FN(BUILT_IN_LRINT)
        : CASE_FLT_FN(BUILT_IN_LLRINT) : return float_instruction(context, Op::rint, {x});
    CASE_FLT_FN(BUILT_IN_IROUND)
        : CASE_FLT_FN(BUILT_IN_LROUND)
        : CASE_FLT_FN(BUILT_IN_LLROUND) : return call_libm(context, "round", x);
    default: return nullptr;
  }
}

Value* classification(Context& context, built_in_function code, Value* x) {
  ir::Builder& builder = context.builder;
  const auto compare_with_infinity = [&](Op op) {
    Value* size = builder.emit(Op::fabs, x->type, {x});
    if (x->type == Type::f16) size = builder.emit(Op::fconvert, Type::f32, {size});
    return builder.binary(op, size, context.function.float_constant(size->type, __builtin_inf()));
  };
  if (code == issignaling_builtin) {
    const unsigned quiet_bit = x->type == Type::f64 ? 51 : x->type == Type::f32 ? 22 : 9;
    Value* bits = builder.bitcast(x, ir::integer_type(ir::bits_of(x->type)));
    Value* quiet = builder.binary_constant(Op::bit_and, bits, std::int64_t{1} << quiet_bit);
    return builder.binary(Op::bit_and, builder.binary(Op::unordered, x, x),
                          builder.binary_constant(Op::eq, quiet, 0));
  }
  switch (code) {
    CASE_FLT_FN(BUILT_IN_SIGNBIT)
        : return builder.binary_constant(
              Op::slt, builder.bitcast(x, ir::integer_type(ir::bits_of(x->type))), 0);
    CASE_FLT_FN(BUILT_IN_ISNAN) : return builder.binary(Op::unordered, x, x);
    CASE_FLT_FN(BUILT_IN_ISINF) : return compare_with_infinity(Op::feq);
    CASE_FLT_FN(BUILT_IN_FINITE) : case BUILT_IN_ISFINITE : return compare_with_infinity(Op::flt);
    default: return nullptr;
  }
}

Value* multiply_out(Context& context, Value* x, std::int64_t exponent) {
  Value* one = context.function.float_constant(x->type, 1);
  if (exponent < 0)
    return float_instruction(context, Op::fdiv, {one, multiply_out(context, x, -exponent)});
  if (exponent <= 1) return exponent == 0 ? one : x;
  Value* root = multiply_out(context, x, exponent / 2);
  Value* square = float_instruction(context, Op::fmul, {root, root});
  return exponent % 2 == 0 ? square : float_instruction(context, Op::fmul, {square, x});
}

// A square or a reciprocal is rounded once, as `pow` is; higher powers need -ffast-math.
Value* power(Context& context, built_in_function code, const Parts& operands) {
  constexpr double largest_fast_exponent = 64;
  Value* x = operands.front();
  Value* n = operands.back();
  switch (code) {
    CASE_FLT_FN(BUILT_IN_POWI) : {
      if (n->is_constant()) return multiply_out(context, x, n->immediate);
      Value* result =
          context.builder.call(x->type == Type::f32 ? "__powisf2" : "__powidf2", x->type, operands);
      result->flags = ir::no_memory;
      return result;
    }
    CASE_FLT_FN(BUILT_IN_POW) : {
      if (!n->is_constant()) return nullptr;
      const double exponent = ir::float_value(*n);
      const bool is_small = flag_unsafe_math_optimizations
                                ? __builtin_fabs(exponent) <= largest_fast_exponent
                                : exponent >= -1 && exponent <= 2;
      if (!is_small || exponent != __builtin_trunc(exponent)) return nullptr;
      return multiply_out(context, x, static_cast<std::int64_t>(exponent));
    }
    default: return nullptr;
  }
}

bool translate_float_builtin(Context& context, gcall* call, built_in_function code) {
  Parts operands;
  for (unsigned i = 0; i < gimple_call_num_args(call); i++) {
    if (!is_scalar(TREE_TYPE(gimple_call_arg(call, i)))) return false;
    operands.push_back(argument(context, call, i));
  }
  Value* x = operands.front();
  if (code == BUILT_IN_CEXPI || code == BUILT_IN_CEXPIF) {
    if (tree target = gimple_call_lhs(call))
      write(context, target, {call_libm(context, "cos", x), call_libm(context, "sin", x)});
    return true;
  }
  Value* result = nullptr;
  if (const std::optional<Op> op = float_opcode(code))
    result = float_instruction(context, *op, operands);
  else if (Value* whole = rounded(context, code, x))
    result = context.builder.emit(Op::ftos, register_type(gimple_call_return_type(call)), {whole});
  if (!result) result = classification(context, code, x);
  if (!result) result = power(context, code, operands);
  if (result) set_result(context, call, result);
  return result != nullptr;
}

Value* swap_bytes(ir::Builder& builder, Value* x) {
  const int bits = static_cast<int>(ir::bits_of(x->type));
  Value* result = builder.constant(x->type, 0);
  for (int at = 0; at < bits; at += 8) {
    Value* byte =
        builder.binary_constant(Op::bit_and, builder.binary(Op::lshr, x, builder.i32(at)), 0xff);
    result = builder.binary(Op::bit_or, result,
                            builder.binary(Op::shl, byte, builder.i32(bits - 8 - at)));
  }
  return result;
}

Value* bit_builtin(Context& context, gcall* call, built_in_function code) {
  ir::Builder& builder = context.builder;
  const auto operand = [&] { return argument(context, call, 0); };
  const auto count = [&](Op op, Value* x) { return builder.emit(op, x->type, {x}); };
  switch (code) {
    CASE_INTEGER_WIDTHS(BUILT_IN_POPCOUNT) : return count(Op::popcount, operand());
    CASE_INTEGER_WIDTHS(BUILT_IN_CLZ) : return count(Op::clz, operand());
    CASE_INTEGER_WIDTHS(BUILT_IN_CTZ) : return count(Op::ctz, operand());
    CASE_INTEGER_WIDTHS(BUILT_IN_PARITY)
        : return builder.binary_constant(Op::bit_and, count(Op::popcount, operand()), 1);
    CASE_INTEGER_WIDTHS(BUILT_IN_FFS) : {
      Value* x = operand();
      Value* place = builder.binary_constant(Op::add, count(Op::ctz, x), 1);
      return builder.select(builder.binary_constant(Op::eq, x, 0), x, place);
    }
    CASE_INTEGER_WIDTHS(BUILT_IN_CLRSB) : {
      Value* x = operand();
      Value* sign = builder.binary(Op::ashr, x, builder.i32(ir::bits_of(x->type) - 1));
      return builder.binary_constant(Op::sub, count(Op::clz, builder.binary(Op::bit_xor, x, sign)),
                                     1);
    }
    case BUILT_IN_BSWAP16:
    case BUILT_IN_BSWAP32:
    case BUILT_IN_BSWAP64:
    case BUILT_IN_BSWAP128:
      return swap_bytes(builder, read_integer(context, gimple_call_arg(call, 0),
                                              register_type(gimple_call_return_type(call))));
    default: return nullptr;
  }
}

Value* allocate_on_stack(Context& context, gcall* call) {
  Value* memory = context.builder.emit(Op::dynamic_alloca, Type::ptr, {argument(context, call, 0)});
  const bool is_aligned = gimple_call_num_args(call) > 1;
  memory->align = is_aligned ? tree_to_uhwi(gimple_call_arg(call, 1)) / 8 : alignof(max_align_t);
  return memory;
}

Value* axis_query(Context& context, gcall* call, Op op) {
  tree axis = gimple_call_arg(call, 0);
  if (!tree_fits_uhwi_p(axis) || tree_to_uhwi(axis) >= ir::axis_count)
    throw Unsupported("the level must be a constant: GOMP_DIM_GANG, _WORKER or _VECTOR");
  return context.builder.emit(op, Type::i32, {}, tree_to_shwi(axis));
}

// What a builtin gives; one without a result gives its last instruction.
Value* general_builtin(Context& context, gcall* call, built_in_function code) {
  ir::Builder& builder = context.builder;
  const auto operand = [&](unsigned i) { return argument(context, call, i); };
  switch (code) {
    case BUILT_IN_MEMCPY:
    case BUILT_IN_MEMCPY_CHK:
      copy(context, pointed_to(context, call, 0), pointed_to(context, call, 1), operand(2));
      return operand(0);
    case BUILT_IN_MEMSET:
    case BUILT_IN_MEMSET_CHK:
      fill(context, pointed_to(context, call, 0),
           read_integer(context, gimple_call_arg(call, 1), Type::i8), operand(2));
      return operand(0);
    CASE_BUILT_IN_ALLOCA:
      return allocate_on_stack(context, call);
    case BUILT_IN_STACK_SAVE: return builder.emit(Op::stack_save, Type::i64);
    case BUILT_IN_STACK_RESTORE:
      return builder.emit(Op::stack_restore, Type::none, {builder.bitcast(operand(0), Type::i64)});
    case BUILT_IN_VA_START: return builder.store(operand(0), context.extra_arguments);
    case BUILT_IN_VA_COPY: return builder.store(operand(0), builder.load(Type::ptr, operand(1)));
    case BUILT_IN_GOACC_PARLEVEL_ID: return axis_query(context, call, Op::position);
    case BUILT_IN_GOACC_PARLEVEL_SIZE: return axis_query(context, call, Op::extent);
    case BUILT_IN_EXPECT:
    case BUILT_IN_EXPECT_WITH_PROBABILITY:
    case BUILT_IN_ASSUME_ALIGNED: return operand(0);
    case BUILT_IN_OBJECT_SIZE:
    case BUILT_IN_DYNAMIC_OBJECT_SIZE: return builder.i64((operand(1)->immediate & 2) ? 0 : -1);
    // The block ends in `unreachable` after the first two.
    case BUILT_IN_TRAP:
    case BUILT_IN_UNREACHABLE:
    case BUILT_IN_CONSTANT_P:
    case BUILT_IN_PREFETCH:
    case BUILT_IN_VA_END: return builder.i32(0);
    case BUILT_IN_INIT_TRAMPOLINE:
    case BUILT_IN_ADJUST_TRAMPOLINE: return translate_trampoline(context, call);
    default: return bit_builtin(context, call, code);
  }
}

// The exact result needs one bit more than the operands have, or twice as many for a product.
void translate_overflow(Context& context, gcall* call, Op op) {
  tree target = gimple_call_lhs(call);
  if (!target) return;
  tree type = TREE_TYPE(TREE_TYPE(target));
  tree a = gimple_call_arg(call, 0);
  tree b = gimple_call_arg(call, 1);
  const unsigned bits = std::max<unsigned>(
      {TYPE_PRECISION(type), TYPE_PRECISION(TREE_TYPE(a)), TYPE_PRECISION(TREE_TYPE(b))});
  if (bits > 64) throw Unsupported("Gangway cannot check 128-bit arithmetic for overflow");
  const Type wide = bits <= 32 ? Type::i64 : Type::i128;
  ir::Builder& builder = context.builder;
  Value* left = read_integer(context, a, wide);
  Value* exact = builder.binary(op, left, read_integer(context, b, wide));
  Value* result = to_register(context, exact, type, true);
  Value* differs =
      builder.binary(Op::ne, exact, builder.resize(result, wide, !TYPE_UNSIGNED(type)));
  write(context, target, {result, builder.resize(differs, result->type, false)});
}

void translate_vector_conversion(Context& context, gcall* call) {
  tree target = gimple_call_lhs(call);
  tree source = gimple_call_arg(call, 0);
  if (!target) return;
  Parts parts = read(context, source);
  for (Value*& part : parts)
    part = convert(context, part, TREE_TYPE(TREE_TYPE(source)), TREE_TYPE(TREE_TYPE(target)));
  write(context, target, parts);
}

// GCC uses the internal twin of a float function where the host has an instruction for it.
bool translate_internal_float_call(Context& context, gcall* call) {
  static const std::map<internal_fn, built_in_function> twins = {
      {IFN_SQRT, BUILT_IN_SQRT},   {IFN_FMA, BUILT_IN_FMA},
      {IFN_FMIN, BUILT_IN_FMIN},   {IFN_FMAX, BUILT_IN_FMAX},
      {IFN_FLOOR, BUILT_IN_FLOOR}, {IFN_CEIL, BUILT_IN_CEIL},
      {IFN_TRUNC, BUILT_IN_TRUNC}, {IFN_COPYSIGN, BUILT_IN_COPYSIGN},
      {IFN_RINT, BUILT_IN_RINT},   {IFN_NEARBYINT, BUILT_IN_NEARBYINT},
  };
  const internal_fn function = gimple_call_internal_fn(call);
  if (const auto twin = twins.find(function); twin != twins.end()) {
    require_arithmetic(TREE_TYPE(gimple_call_arg(call, 0)));
    return translate_float_builtin(context, call, twin->second);
  }
  if (function != IFN_FMS && function != IFN_FNMA && function != IFN_FNMS) return false;
  Parts operands = {argument(context, call, 0), argument(context, call, 1),
                    argument(context, call, 2)};
  if (function != IFN_FMS) operands[0] = float_instruction(context, Op::fneg, {operands[0]});
  if (function != IFN_FNMA) operands[2] = float_instruction(context, Op::fneg, {operands[2]});
  set_result(context, call, float_instruction(context, Op::fma, operands));
  return true;
}

// -ftrivial-auto-var-init, always with zeros.
void translate_deferred_initialization(Context& context, gcall* call) {
  tree target = gimple_call_lhs(call);
  if (!target) return;
  if (is_gimple_reg(target))
    return write(context, target, read(context, build_zero_cst(TREE_TYPE(target))));
  fill(context, access_to(context, target), context.builder.constant(Type::i8, 0),
       read_integer(context, gimple_call_arg(call, 0), Type::i64));
}

void count_bits(Context& context, gcall* call, Op op) {
  tree operand = gimple_call_arg(call, 0);
  Value* x = read_scalar(context, operand);
  const unsigned spare = ir::bits_of(passed_type(TREE_TYPE(operand))) - ir::bits_of(x->type);
  x = context.builder.resize(x, passed_type(TREE_TYPE(operand)), false);
  Value* count = context.builder.emit(op, x->type, {x});
  set_result(context, call,
             op == Op::clz ? context.builder.binary_constant(Op::sub, count, spare) : count);
}

}  // namespace

bool translate_builtin(Context& context, gcall* call) {
  tree callee = gimple_call_fndecl(call);
  if (!callee || !fndecl_built_in_p(callee, BUILT_IN_NORMAL)) return false;
  if (translate_atomic_builtin(context, call)) return true;
  if (!gimple_builtin_call_types_compatible_p(call, callee)) return false;
  const built_in_function code = DECL_FUNCTION_CODE(callee);
  tree first =
      gimple_call_num_args(call) > 0 ? TREE_TYPE(gimple_call_arg(call, 0)) : void_type_node;
  if (SCALAR_FLOAT_TYPE_P(first) && code != BUILT_IN_CONSTANT_P) {
    require_arithmetic(first);
    return translate_float_builtin(context, call, code);
  }
  Value* result = general_builtin(context, call, code);
  if (result) set_result(context, call, result);
  return result != nullptr;
}

void translate_internal_call(Context& context, gcall* call) {
  const internal_fn function = gimple_call_internal_fn(call);
  switch (function) {
    case IFN_ADD_OVERFLOW: return translate_overflow(context, call, Op::add);
    case IFN_SUB_OVERFLOW: return translate_overflow(context, call, Op::sub);
    case IFN_MUL_OVERFLOW: return translate_overflow(context, call, Op::mul);
    case IFN_POPCOUNT: return count_bits(context, call, Op::popcount);
    case IFN_CLZ: return count_bits(context, call, Op::clz);
    case IFN_CTZ: return count_bits(context, call, Op::ctz);
    case IFN_VA_ARG: return translate_va_arg(context, call);
    case IFN_VEC_CONVERT: return translate_vector_conversion(context, call);
    case IFN_ATOMIC_COMPARE_EXCHANGE: return translate_internal_compare_exchange(context, call);
    case IFN_DEFERRED_INIT: return translate_deferred_initialization(context, call);
    case IFN_LAUNDER: return set_result(context, call, argument(context, call, 0));
    case IFN_FALLTHROUGH:
    case IFN_NOP: return;
    default:
      if (!translate_internal_float_call(context, call))
        throw Unsupported(std::string("Gangway cannot translate GCC's internal function ") +
                          internal_fn_name(function));
  }
}

}  // namespace gangway::plugin
