// SPDX-License-Identifier: GPL-3.0-or-later
// Constant folding and algebraic identities.  The canonical form has constants on the right, adds
// a negative constant in place of subtracting, and keeps a constant offset outermost.
#include "nvptx-target/passes/folding.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <optional>

#include "nvptx-target/ir/edit.h"

namespace gangway::passes {
namespace {

using namespace ir;

std::optional<std::uint64_t> evaluate(Op op, const Value& left, const Value& right) {
  const std::int64_t a = left.immediate;
  const std::int64_t b = right.immediate;
  const std::uint64_t ua = unsigned_value(left);
  const std::uint64_t ub = unsigned_value(right);
  switch (op) {
    case Op::add: return ua + ub;
    case Op::sub: return ua - ub;
    case Op::mul: return ua * ub;
    case Op::sdiv: return b == 0 || b == -1 ? ua * b : a / b;
    case Op::srem: return b == 0 || b == -1 ? 0 : a % b;
    case Op::umul_high: return static_cast<unsigned __int128>(ua) * ub >> bits_of(left.type);
    case Op::udiv: return ub == 0 ? 0 : ua / ub;
    case Op::urem: return ub == 0 ? 0 : ua % ub;
    case Op::bit_and: return ua & ub;
    case Op::bit_or: return ua | ub;
    case Op::bit_xor: return ua ^ ub;
    case Op::shl: return ua << (ub & 63);
    case Op::lshr: return ua >> (ub & 63);
    case Op::ashr: return a >> (ub & 63);
    case Op::smin: return std::min(a, b);
    case Op::smax: return std::max(a, b);
    case Op::umin: return std::min(ua, ub);
    case Op::umax: return std::max(ua, ub);
    case Op::eq: return a == b;
    case Op::ne: return a != b;
    case Op::slt: return a < b;
    case Op::sle: return a <= b;
    case Op::ult: return ua < ub;
    case Op::ule: return ua <= ub;
    default: return std::nullopt;
  }
}

bool has_constant(const Value* value, Op op) {
  return value->op == op && value->operand(1)->is_constant();
}

bool is_float_constant(const Value* value, double number) {
  return value->is_constant() && value->type != Type::f16 && float_value(*value) == number &&
         std::signbit(float_value(*value)) == std::signbit(number);
}

class Folder {
 public:
  explicit Folder(Value* instruction) : it_(instruction), b_(instruction) {}

  Value* run() {
    switch (it_->op) {
      case Op::phi: return phi();
      case Op::select: return select();
      case Op::offset: return offset();
      case Op::trunc:
      case Op::sext:
      case Op::zext: return resize();
      case Op::bitcast: return bitcast();
      case Op::load:
      case Op::store: return access();
      case Op::dynamic_alloca: return dynamic_alloca();
      default: break;
    }
    if (!it_->is(OpInfo::pure) || it_->operands().empty()) return nullptr;
    if (is_float(it_->type)) return floating();
    return it_->operands().size() == 2 && !is_float(x()->type) ? binary() : nullptr;
  }

 private:
  [[nodiscard]] Value* x() const { return it_->operand(0); }
  [[nodiscard]] Value* y() const { return it_->operand(1); }
  [[nodiscard]] Value* constant(std::uint64_t n) const {
    return b_.constant(it_->type, static_cast<std::int64_t>(n));
  }

  Value* phi() {
    Value* only = nullptr;
    for (Value* input : it_->operands()) {
      if (input == it_ || input == only) continue;
      if (only) return nullptr;
      only = input;
    }
    return only ? only : b_.function().undefined(it_->type);
  }

  Value* select() {
    Value* otherwise = it_->operand(2);
    if (x()->is_constant()) return x()->immediate ? y() : otherwise;
    if (y() == otherwise || otherwise->op == Op::undefined) return y();
    if (y()->op == Op::undefined) return otherwise;
    if (has_constant(x(), Op::bit_xor) && x()->operand(1)->immediate)
      return b_.select(x()->operand(0), otherwise, y());
    if (it_->type != Type::i1) return nullptr;
    if (y()->is_constant(-1)) return b_.binary(Op::bit_or, x(), otherwise);
    if (otherwise->is_constant(-1)) return b_.binary(Op::bit_or, b_.logical_not(x()), y());
    for (const Op op : {Op::bit_or, Op::bit_and})
      if (Value* factored = factor_select(op)) return factored;
    return b_.binary(Op::bit_or, b_.binary(Op::bit_and, x(), y()),
                     b_.binary(Op::bit_and, b_.logical_not(x()), otherwise));
  }

  // Whether two trees of `op` have a part in common.
  static bool meet(const Value* a, const Value* b, Op op, unsigned depth = 4) {
    const auto meets_in_operand = [&](const Value* tree, const Value* other) {
      return tree->op == op && (meet(tree->operand(0), other, op, depth - 1) ||
                                meet(tree->operand(1), other, op, depth - 1));
    };
    return a == b || (depth > 0 && (meets_in_operand(a, b) || meets_in_operand(b, a)));
  }

  // c ? p | q : p is p | (c & q), which still shows that a flag is only ever set.
  Value* factor_select(Op op) {
    Value* identity = b_.constant(Type::i1, op == Op::bit_and);
    for (const unsigned arm : {1, 2}) {
      const Value* tree = it_->operand(arm);
      Value* other = it_->operand(3 - arm);
      const auto choose = [&](Value* here, Value* there) {
        return arm == 1 ? b_.select(x(), here, there) : b_.select(x(), there, here);
      };
      for (unsigned side = 0; side < 2 && tree->op == op; side++)
        if (meet(tree->operand(side), other, op)) {
          Value* common = choose(tree->operand(side), other);
          return b_.binary(op, common, choose(tree->operand(1 - side), identity));
        }
    }
    return nullptr;
  }

  Value* offset() {
    if (y()->is_constant(0)) return x();
    if (has_constant(y(), Op::add))
      return b_.offset(b_.offset(x(), y()->operand(0)), y()->operand(1));
    if (!has_constant(x(), Op::offset)) return nullptr;
    if (y()->is_constant())
      return b_.offset(x()->operand(0), b_.binary(Op::add, x()->operand(1), y()));
    return b_.offset(b_.offset(x()->operand(0), y()), x()->operand(1));
  }

  Value* resize() {
    if (x()->is_constant()) {
      if (it_->op != Op::zext) return constant(x()->immediate);
      const bool fits = x()->type != Type::i64 || x()->immediate >= 0;
      return fits ? constant(unsigned_value(*x())) : nullptr;
    }
    if (x()->op == Op::trunc && it_->op == Op::trunc)
      return b_.resize(x()->operand(0), it_->type, false);
    if (x()->op == Op::zext || (x()->op == Op::sext && it_->op != Op::zext))
      return b_.resize(x()->operand(0), it_->type, x()->op == Op::sext);
    return nullptr;
  }

  Value* bitcast() {
    if (x()->type == it_->type) return x();
    if (x()->is_constant()) return constant(x()->immediate);
    return x()->op == Op::bitcast ? b_.bitcast(x()->operand(0), it_->type) : nullptr;
  }

  Value* access() {
    const Value* predicate = predicate_of(*it_);
    if (!predicate || !predicate->is_constant()) return nullptr;
    // Nothing uses a store, so any value will do to replace it.
    if (predicate->is_constant(0)) return b_.function().undefined(it_->type_accessed());
    it_->remove_operand(it_->operands().size() - 1);
    return it_;
  }

  // Only a scoped one is sure to be dead when its place is reached again.
  Value* dynamic_alloca() {
    if (!x()->is_constant() || (!it_->has(scoped) && it_->block() != b_.function().entry()))
      return nullptr;
    Value* fixed = b_.emit(Op::alloca, Type::ptr, {}, x()->immediate);
    fixed->flags = scoped;
    fixed->align = std::max(it_->align, 16U);
    fixed->text = it_->text;
    return fixed;
  }

  Value* floating() {
    const bool is_common = it_->type != Type::f16;
    switch (it_->op) {
      case Op::stof:
        if (!is_common || !x()->is_constant() || bits_of(x()->type) > 32) return nullptr;
        return b_.function().float_constant(it_->type, static_cast<double>(x()->immediate));
      case Op::fconvert:
        if (x()->type == it_->type) return x();
        if (!is_common || !x()->is_constant() || x()->type == Type::f16) return nullptr;
        return b_.function().float_constant(it_->type, float_value(*x()));
      case Op::fneg: return x()->op == Op::fneg ? x()->operand(0) : nullptr;
      case Op::fadd: return without_identity(-0.0);
      case Op::fmul: return without_identity(1.0);
      case Op::fdiv: return divide_by_constant();
      default: return nullptr;
    }
  }

  Value* without_identity(double identity) {
    if (is_float_constant(x(), identity)) return y();
    return is_float_constant(y(), identity) ? x() : nullptr;
  }

  // Exact for a power of two whose reciprocal is normal.
  Value* divide_by_constant() {
    if (!y()->is_constant() || it_->type == Type::f16) return nullptr;
    int exponent = 0;
    if (std::abs(std::frexp(float_value(*y()), &exponent)) != 0.5 || std::abs(exponent) > 100)
      return nullptr;
    return b_.binary(Op::fmul, x(), b_.function().float_constant(it_->type, 1 / float_value(*y())),
                     it_->flags & ~contract);
  }

  Value* binary() {
    const bool is_wide = x()->type == Type::i128;
    if (x()->is_constant() && y()->is_constant() && !is_wide)
      if (const auto result = evaluate(it_->op, *x(), *y())) return constant(*result);
    if (it_->is(OpInfo::commutative) && x()->is_constant() && !y()->is_constant()) {
      it_->set_operands({y(), x()});
      return it_;
    }
    if (x() == y()) return same_operands();
    if (y()->is_constant()) return is_wide ? nullptr : constant_right(y()->immediate);
    if (it_->op == Op::sub && x()->op == Op::add) {
      if (x()->operand(0) == y()) return x()->operand(1);
      if (x()->operand(1) == y()) return x()->operand(0);
    }
    return nullptr;
  }

  Value* same_operands() {
    switch (it_->op) {
      case Op::sub:
      case Op::bit_xor:
      case Op::ne:
      case Op::slt:
      case Op::ult: return constant(0);
      case Op::eq:
      case Op::sle:
      case Op::ule: return constant(1);
      case Op::bit_and:
      case Op::bit_or:
      case Op::smin:
      case Op::smax:
      case Op::umin:
      case Op::umax: return x();
      default: return nullptr;
    }
  }

  Value* constant_right(std::int64_t n) {
    const std::uint64_t magnitude = unsigned_value(*y());
    const bool is_power = std::has_single_bit(magnitude);
    switch (it_->op) {
      case Op::sub: {
        Value* negated = constant(0 - magnitude);
        return b_.binary(Op::add, x(), negated, negated == y() ? 0 : it_->flags & nsw);
      }
      case Op::add:
      case Op::bit_xor: return n == 0 ? x() : merge_constants();
      case Op::mul:
        if (n == 0 || n == 1) return n ? x() : y();
        return has_constant(x(), Op::add) && it_->type == Type::i64 ? distribute()
                                                                    : merge_constants();
      case Op::bit_and: return n == 0 ? y() : n == -1 ? x() : merge_constants();
      case Op::bit_or: return n == 0 ? x() : n == -1 ? y() : merge_constants();
      case Op::shl:
      case Op::lshr:
      case Op::ashr:
      case Op::umax: return n == 0 ? x() : nullptr;
      case Op::umin: return n == 0 ? y() : nullptr;
      case Op::ult: return n == 0 ? constant(0) : nullptr;
      case Op::sdiv: return n == 1 ? x() : nullptr;
      case Op::udiv:
        return is_power ? b_.binary(Op::lshr, x(), b_.i32(std::countr_zero(magnitude))) : nullptr;
      case Op::urem:
        return is_power ? b_.binary(Op::bit_and, x(), constant(magnitude - 1)) : nullptr;
      case Op::eq:
      case Op::ne: return compare_truth(n);
      default: return nullptr;
    }
  }

  // (a op m) op n is a op (m op n), which keeps `nsw` if m op n does not itself overflow.
  Value* merge_constants() {
    if (!has_constant(x(), it_->op)) return nullptr;
    const Value* inner = x()->operand(1);
    Value* merged = constant(evaluate(it_->op, *inner, *y()).value_or(0));
    std::int64_t exact = 0;
    const bool overflows = it_->op == Op::mul
                               ? __builtin_mul_overflow(inner->immediate, y()->immediate, &exact)
                               : __builtin_add_overflow(inner->immediate, y()->immediate, &exact);
    const bool keeps_nsw = !overflows && exact == merged->immediate;
    // That a subscript does not wrap is worth more than an addition.
    if (it_->has(nsw) && !x()->has(nsw) && it_->type == Type::i32) return nullptr;
    return b_.binary(it_->op, x()->operand(0), merged,
                     keeps_nsw ? it_->flags & x()->flags & nsw : 0);
  }

  // (a + m) * n is a * n + m * n, whose constant can join an address's.
  Value* distribute() {
    const bool only_addresses =
        std::ranges::all_of(it_->users(), [](const Value* user) { return user->op == Op::offset; });
    if (!only_addresses) return nullptr;
    return b_.binary(Op::add, b_.binary(Op::mul, x()->operand(0), y()),
                     b_.binary(Op::mul, x()->operand(1), y()));
  }

  // A comparison of a truth value, widened or not, with a constant.
  Value* compare_truth(std::int64_t n) {
    Value* truth = x()->op == Op::zext ? x()->operand(0) : x();
    if (truth->type != Type::i1 || (truth != x() && n != 0 && n != 1)) return nullptr;
    return (n != 0) == (it_->op == Op::eq) ? truth : b_.logical_not(truth);
  }

  Value* it_;
  Builder b_;
};

}  // namespace

Value* fold(Value* instruction) { return Folder(instruction).run(); }

}  // namespace gangway::passes
