// SPDX-License-Identifier: GPL-3.0-or-later
// Every rounding is spelled out: ptxas fuses a plain `mul` and `add` as it likes, but not `.rn`
// ones.
#include <optional>
#include <utility>

#include "nvptx-target/ptx/writer.h"

namespace gangway::ptx {
namespace {

using namespace ir;

// An instruction that PTX has as it is.
struct Form {
  const char* mnemonic;
  char kind;  // s and u need their operands' upper bits; b and w (wrapping) do not
};

std::optional<Form> form_of(Op op) {
  switch (op) {
    case Op::add:
    case Op::offset: return Form{"add", 'w'};
    case Op::sub: return Form{"sub", 'w'};
    case Op::mul: return Form{"mul.lo", 'w'};
    case Op::smul_high: return Form{"mul.hi", 's'};
    case Op::umul_high: return Form{"mul.hi", 'u'};
    case Op::sdiv: return Form{"div", 's'};
    case Op::udiv: return Form{"div", 'u'};
    case Op::srem: return Form{"rem", 's'};
    case Op::urem: return Form{"rem", 'u'};
    case Op::bit_and: return Form{"and", 'b'};
    case Op::bit_or: return Form{"or", 'b'};
    case Op::bit_xor: return Form{"xor", 'b'};
    case Op::smin: return Form{"min", 's'};
    case Op::smax: return Form{"max", 's'};
    case Op::umin: return Form{"min", 'u'};
    case Op::umax: return Form{"max", 'u'};
    case Op::abs: return Form{"abs", 's'};
    case Op::fadd: return Form{"add.rn", 'f'};
    case Op::fsub: return Form{"sub.rn", 'f'};
    case Op::fmul: return Form{"mul.rn", 'f'};
    case Op::fdiv: return Form{"div.rn", 'f'};
    case Op::fmin: return Form{"min", 'f'};
    case Op::fmax: return Form{"max", 'f'};
    case Op::fma: return Form{"fma.rn", 'f'};
    case Op::fneg: return Form{"neg", 'f'};
    case Op::fabs: return Form{"abs", 'f'};
    case Op::sqrt: return Form{"sqrt.rn", 'f'};
    case Op::estimate_reciprocal: return Form{"rcp.approx.ftz", 'f'};
    case Op::estimate_reciprocal_root: return Form{"rsqrt.approx.ftz", 'f'};
    case Op::eq: return Form{"setp.eq", 'u'};
    case Op::ne: return Form{"setp.ne", 'u'};
    case Op::slt: return Form{"setp.lt", 's'};
    case Op::sle: return Form{"setp.le", 's'};
    case Op::ult: return Form{"setp.lt", 'u'};
    case Op::ule: return Form{"setp.le", 'u'};
    case Op::feq: return Form{"setp.eq", 'f'};
    case Op::fne: return Form{"setp.neu", 'f'};
    case Op::flt: return Form{"setp.lt", 'f'};
    case Op::fle: return Form{"setp.le", 'f'};
    case Op::unordered: return Form{"setp.nan", 'f'};
    default: return std::nullopt;
  }
}

void write_form(Writer& out, const Value& value, Form form) {
  if (value.has(fast) && value.type == Type::f32) {
    if (value.op == Op::fdiv) form.mnemonic = "div.full";
    if (value.op == Op::sqrt) form.mnemonic = "sqrt.approx";
  }
  if (value.op == Op::fdiv && !value.has(fast) && value.operand(0)->is_constant() &&
      float_value(*value.operand(0)) == 1)
    return out.line("rcp.rn" + suffix(value.type, 'f'),
                    {out.result(value), out.operand(value.operand(1))});
  std::vector<std::string> operands{out.result(value)};
  for (const Value* operand : value.operands())
    operands.push_back(form.kind == 's' || form.kind == 'u'
                           ? out.extended(operand, form.kind == 's')
                           : out.operand(operand));
  const Type type = value.operand(0)->type;
  if ((value.op == Op::smul_high || value.op == Op::umul_high) && bits_of(type) < 32) {
    out.line("mul.lo.s32", operands);
    return out.line("shr.u32", {operands[0], operands[0], std::to_string(bits_of(type))});
  }
  out.line(form.mnemonic + suffix(type, form.kind == 'w' ? 's' : form.kind), operands);
}

// The i32 that an i64 is the extension of, or the constant as one; null if there is none.
const Value* narrow_factor(const Value* value, Op extension) {
  if (value->op == extension && value->operand(0)->type == Type::i32) return value->operand(0);
  const bool fits = value->is_constant() &&
                    (extension == Op::sext ? std::in_range<std::int32_t>(value->immediate)
                                           : std::in_range<std::uint32_t>(value->immediate));
  return fits ? value : nullptr;
}

// One machine instruction with the addition that usually follows; ptxas does not find it by itself.
bool write_widening_product(Writer& out, const Value& product) {
  for (const Op extension : {Op::sext, Op::zext}) {
    const Value* a = narrow_factor(product.operand(0), extension);
    const Value* b = narrow_factor(product.operand(1), extension);
    if (product.type != Type::i64 || !a || !b) continue;
    out.line(extension == Op::sext ? "mul.wide.s32" : "mul.wide.u32",
             {out.result(product), out.operand(a), out.operand(b)});
    return true;
  }
  return false;
}

void write_shift(Writer& out, const Value& value) {
  const Value* count = value.operand(1);
  std::string amount = out.extended(count, false);
  if (count->type == Type::i64 && !count->is_constant()) {
    const std::string wide = out.in_register(count);
    out.line("cvt.u32.u64", {amount = out.fresh(Type::i32), wide});
  }
  if (value.op == Op::shl)
    return out.line("shl" + suffix(value.type),
                    {out.result(value), out.operand(value.operand(0)), amount});
  const bool is_signed = value.op == Op::ashr;
  out.line("shr" + suffix(value.type, is_signed ? 's' : 'u'),
           {out.result(value), out.extended(value.operand(0), is_signed), amount});
}

void write_bit_count(Writer& out, const Value& value) {
  std::string bits = out.in_register(value.operand(0));
  if (value.op == Op::ctz) {
    const std::string reversed = out.fresh(value.type);
    out.line("brev" + suffix(value.type), {reversed, bits});
    bits = reversed;
  }
  const std::string count = value.type == Type::i64 ? out.fresh(Type::i32) : out.result(value);
  out.line((value.op == Op::popcount ? "popc" : "clz") + suffix(value.type), {count, bits});
  if (value.type == Type::i64) out.line("cvt.u64.u32", {out.result(value), count});
}

std::string float_suffix(Type type) { return ".f" + std::to_string(bits_of(type)); }

void convert(Writer& out, const Value& value, const std::string& modifiers) {
  out.line("cvt" + modifiers, {out.result(value), out.in_register(value.operand(0))});
}

void write_resize(Writer& out, const Value& value) {
  const Value* from = value.operand(0);
  const char kind = value.op == Op::sext ? 's' : 'u';
  if (from->type == Type::i1) {
    out.line("selp" + suffix(value.type),
             {out.result(value), kind == 's' ? "-1" : "1", "0", out.operand(from)});
  } else if (value.type == Type::i1) {
    const std::string bit = out.fresh(from->type);
    out.line("and" + suffix(from->type), {bit, out.operand(from), "1"});
    out.line("setp.ne" + suffix(from->type), {out.result(value), bit, "0"});
  } else if (value.op == Op::trunc && from->type != Type::i64) {
    out.move(value.type, out.result(value), out.operand(from));
  } else {
    convert(out, value, suffix(value.type, kind) + memory_suffix(from->type, kind));
  }
}

void write_bitcast(Writer& out, const Value& value) {
  if (value.type == Type::f16) return convert(out, value, ".u16.u32");
  if (value.operand(0)->type == Type::f16) return convert(out, value, ".u32.u16");
  out.line("mov" + suffix(integer_type(bits_of(value.type))),
           {out.result(value), out.in_register(value.operand(0))});
}

void write_select(Writer& out, const Value& value) {
  const std::string condition = out.operand(value.operand(0));
  const std::string yes = out.operand(value.operand(1));
  const std::string no = out.operand(value.operand(2));
  if (value.type != Type::i1)
    return out.line("selp" + suffix(value.type), {out.result(value), yes, no, condition});
  out.line("mov.pred", {out.result(value), no});
  out.line("@" + condition + " mov.pred", {out.result(value), yes});
}

}  // namespace

bool write_arithmetic(Writer& out, const Value& value) {
  const Type type = value.type;
  const Type from = value.operands().empty() ? Type::none : value.operand(0)->type;
  switch (value.op) {
    case Op::shl:
    case Op::lshr:
    case Op::ashr: write_shift(out, value); break;
    case Op::popcount:
    case Op::clz:
    case Op::ctz: write_bit_count(out, value); break;
    case Op::copysign:
      out.line("copysign" + suffix(type),
               {out.result(value), out.operand(value.operand(1)), out.operand(value.operand(0))});
      break;
    case Op::floor: convert(out, value, ".rmi" + suffix(type) + suffix(type)); break;
    case Op::ceil: convert(out, value, ".rpi" + suffix(type) + suffix(type)); break;
    case Op::ftrunc: convert(out, value, ".rzi" + suffix(type) + suffix(type)); break;
    case Op::rint: convert(out, value, ".rni" + suffix(type) + suffix(type)); break;
    case Op::trunc:
    case Op::sext:
    case Op::zext: write_resize(out, value); break;
    case Op::fconvert:
      convert(out, value, (type < from ? ".rn" : "") + float_suffix(type) + float_suffix(from));
      break;
    case Op::stof: convert(out, value, ".rn" + suffix(type) + memory_suffix(from, 's')); break;
    case Op::utof: convert(out, value, ".rn" + suffix(type) + memory_suffix(from, 'u')); break;
    case Op::ftos: convert(out, value, ".rzi" + suffix(type, 's') + suffix(from)); break;
    case Op::ftou: convert(out, value, ".rzi" + suffix(type, 'u') + suffix(from)); break;
    case Op::bitcast: write_bitcast(out, value); break;
    case Op::select: write_select(out, value); break;
    default: {
      if (value.op == Op::mul && write_widening_product(out, value)) break;
      const std::optional<Form> form = form_of(value.op);
      if (!form) return false;
      write_form(out, value, *form);
    }
  }
  return true;
}

}  // namespace gangway::ptx
