// SPDX-License-Identifier: GPL-3.0-or-later
// The device has no integer division, and ptxas spends 20 instructions on one of 32 bits and 80 on
// one of 64, even by two.  With a constant divisor, a multiplication by its reciprocal does
// (Granlund and Montgomery, 1994).
#include <bit>

#include "nvptx-target/ir/builder.h"
#include "nvptx-target/passes/passes.h"

namespace gangway::passes {
namespace {

using namespace ir;
using Wide = unsigned __int128;

class Divider {
 public:
  // `divisor` is at least 2.
  Divider(Builder& builder, Value* dividend, std::uint64_t divisor)
      : b_(builder),
        x_(dividend),
        bits_(bits_of(dividend->type)),
        divisor_(divisor),
        shift_(std::bit_width(divisor - 1) - 1),
        reciprocal_((Wide{1} << (bits_ + shift_)) / divisor + 1) {}

  Value* unsigned_quotient() {
    if (std::has_single_bit(divisor_)) return shift(Op::lshr, x_, shift_ + 1);
    const Wide excess = reciprocal_ * divisor_ - (Wide{1} << (bits_ + shift_));
    if (excess <= Wide{1} << shift_)
      return shift(Op::lshr, high_product(Op::umul_high, reciprocal_), shift_);
    // The reciprocal needs one more bit than a word has, and the dividend itself stands for it.
    const Wide rest = (((Wide{2} << shift_) - divisor_) << bits_) / divisor_ + 1;
    Value* part = high_product(Op::umul_high, rest);
    Value* half_gap = shift(Op::lshr, b_.binary(Op::sub, x_, part), 1);
    return shift(Op::lshr, b_.binary(Op::add, part, half_gap), shift_);
  }

  Value* signed_quotient() {
    Value* sign = shift(Op::ashr, x_, bits_ - 1);
    if (std::has_single_bit(divisor_)) {
      Value* bias = shift(Op::lshr, sign, bits_ - shift_ - 1);
      return shift(Op::ashr, b_.binary(Op::add, x_, bias), shift_ + 1);
    }
    // The reciprocal's top bit is set, so as a signed number it is short by one whole.
    Value* product = b_.binary(Op::add, x_, high_product(Op::smul_high, reciprocal_));
    return b_.binary(Op::sub, shift(Op::ashr, product, shift_), sign);
  }

 private:
  Value* shift(Op op, Value* value, unsigned count) { return b_.binary(op, value, b_.i32(count)); }
  Value* high_product(Op op, Wide factor) {
    return b_.binary_constant(op, x_, static_cast<std::int64_t>(factor));
  }

  Builder& b_;
  Value* x_;
  unsigned bits_;
  std::uint64_t divisor_;
  unsigned shift_;
  Wide reciprocal_;  // 2^(bits + shift) / divisor, rounded up
};

void replace(Value* division) {
  const bool is_signed = division->op == Op::sdiv || division->op == Op::srem;
  Value* divisor = division->operand(1);
  const bool is_negative = is_signed && divisor->immediate < 0;
  const std::uint64_t magnitude =
      is_negative ? 0 - static_cast<std::uint64_t>(divisor->immediate) : unsigned_value(*divisor);
  if (magnitude < 2) return;

  Builder builder(division);
  Value* dividend = division->operand(0);
  const Type type = division->type == Type::i64 ? Type::i64 : Type::i32;
  Divider divider(builder, builder.resize(dividend, type, is_signed), magnitude);
  Value* result = is_signed ? divider.signed_quotient() : divider.unsigned_quotient();
  if (is_negative) result = builder.binary(Op::sub, builder.constant(type, 0), result);
  result = builder.resize(result, division->type, is_signed);
  if (division->op == Op::srem || division->op == Op::urem)
    result = builder.binary(Op::sub, dividend, builder.binary(Op::mul, result, divisor));
  division->replace_with(result);
}

}  // namespace

void multiply_by_reciprocals(Function& function) {
  bool changed = false;
  for (Value* value : function.instructions())
    if (value->op >= Op::sdiv && value->op <= Op::urem && value->operand(1)->is_constant()) {
      replace(value);
      changed = true;
    }
  if (changed) simplify(function);
}

}  // namespace gangway::passes
