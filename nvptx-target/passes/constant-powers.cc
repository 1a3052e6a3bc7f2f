// SPDX-License-Identifier: GPL-3.0-or-later
// `pow` takes over a hundred operations.  For a small exponent that is whole or half, a few
// multiplications do, and carrying each one's rounding error along keeps the result within one unit
// in the last place.  There is no branch, so the loop around it can still be jammed.
#include <bit>
#include <cmath>

#include "nvptx-target/ir/builder.h"
#include "nvptx-target/passes/math-calls.h"
#include "nvptx-target/passes/passes.h"

namespace gangway::passes {
namespace {

using namespace ir;

constexpr double largest_exponent = 16;

// `high` alone is right for zeros and infinities, and `low` is then useless.
struct Sum {
  Value* high;
  Value* low;  // null for zero
};

class Raiser {
 public:
  explicit Raiser(Value* call) : b_(call), type_(call->type) {}

  Value* power(Value* x, double exponent) {
    const bool is_whole = exponent == std::trunc(exponent);
    Sum base = is_whole ? Sum{x, nullptr} : root(x);
    if (exponent < 0) base = reciprocal(base);
    const auto count = static_cast<unsigned>(std::abs(is_whole ? exponent : 2 * exponent));
    Sum result = base;
    for (unsigned bit = std::bit_floor(count) / 2; bit != 0; bit /= 2) {
      result = product(result, result);
      if (count & bit) result = product(result, base);
    }
    if (!result.low) return result.high;
    Value* refines = b_.binary(Op::flt, unary(Op::fabs, result.low), unary(Op::fabs, result.high));
    return b_.select(refines, b_.binary(Op::fadd, result.high, result.low), result.high);
  }

 private:
  Value* number(double value) { return b_.function().float_constant(type_, value); }
  Value* unary(Op op, Value* a) { return b_.emit(op, type_, {a}); }
  Value* fma(Value* a, Value* b, Value* c) { return b_.emit(Op::fma, type_, {a, b, c}); }

  // Unlike `sqrt`, `pow` takes negative zero and negative infinity for positive.
  Sum root(Value* x) {
    x = b_.select(b_.binary(Op::feq, x, number(-HUGE_VAL)), number(HUGE_VAL),
                  b_.binary(Op::fadd, x, number(0)));
    Value* high = unary(Op::sqrt, x);
    Value* slope = unary(Op::estimate_reciprocal, b_.binary(Op::fadd, high, high));
    return {high, b_.binary(Op::fmul, fma(unary(Op::fneg, high), high, x), slope)};
  }

  Sum reciprocal(const Sum& x) {
    Value* high = b_.binary(Op::fdiv, number(1), x.high);
    Value* error = fma(unary(Op::fneg, x.high), high, number(1));
    if (x.low) error = fma(unary(Op::fneg, x.low), high, error);
    return {high, b_.binary(Op::fmul, error, high)};
  }

  Sum product(const Sum& x, const Sum& y) {
    Value* high = b_.binary(Op::fmul, x.high, y.high);
    Value* low = fma(x.high, y.high, unary(Op::fneg, high));
    if (x.low) low = fma(x.low, y.high, low);
    if (y.low) low = fma(x.high, y.low, low);
    return {high, low};
  }

  Builder b_;
  Type type_;
};

}  // namespace

void multiply_out_powers(Unit& unit) {
  for (Function* function : unit.functions())
    for (Value* call : function->instructions()) {
      if (!calls_math(unit.module, *call, "pow", 2) || !call->operand(2)->is_constant()) continue;
      const double exponent = float_value(*call->operand(2));
      if (exponent != 0 && std::abs(exponent) <= largest_exponent && std::fmod(exponent, 0.5) == 0)
        call->replace_with(Raiser(call).power(call->operand(1), exponent));
    }
}

}  // namespace gangway::passes
