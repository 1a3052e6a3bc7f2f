// SPDX-License-Identifier: GPL-3.0-or-later
// ptxas makes an IEEE division or square root a few Newton steps and a branch to a slow path for
// extreme operands.  No instruction moves across that branch, so a thread waits out each in turn,
// and finds each divisor's reciprocal anew, even a constant's.  Here the steps are plain
// instructions, which can be shared and hoisted, and independent ones have one branch together.
#include <algorithm>
#include <cmath>

#include "nvptx-target/analysis/loops.h"
#include "nvptx-target/cost-model.h"
#include "nvptx-target/ir/structure.h"
#include "nvptx-target/passes/gatherer.h"
#include "nvptx-target/passes/passes.h"

namespace gangway::passes {
namespace {

using namespace ir;

// An operand is moderate between 2^-n and 2^n.  Then no quotient or remainder below overflows or is
// subnormal.
int safe_exponent(Type type) { return type == Type::f32 ? 48 : 400; }

bool is_moderate_constant(const Value& value) {
  return value.is_constant() && std::isnormal(float_value(value)) &&
         std::abs(std::ilogb(float_value(value))) < safe_exponent(value.type);
}

class Stepper {
 public:
  Stepper(Builder& builder, Type type)
      : b_(builder), type_(type), is_safe_(builder.constant(Type::i1, 1)) {}

  [[nodiscard]] Value* is_safe() const { return is_safe_; }

  // From a correctly rounded reciprocal, one correction gives the correctly rounded quotient
  // (Brisebarre, Muller and Raina, 2004).  Only the sign of a zero may be lost in it.
  Value* quotient(Value* a, Value* b) {
    if (!is_moderate_constant(*b)) require(is_moderate(b));
    Value* inverse = reciprocal(b);
    if (a == number(1)) return inverse;
    Value* first = b_.binary(Op::fmul, a, inverse);
    Value* result = fma(inverse, fma(negated(b), first, a), first);
    if (is_moderate_constant(*a)) return result;
    // Beside f64 steps, the two instructions that let a zero through are nearly free.
    if (type_ == Type::f32) {
      require(is_moderate(a));
      return result;
    }
    require(b_.binary(Op::bit_or, is_moderate(a), b_.binary(Op::feq, a, number(0))));
    return b_.binary(Op::copysign, result, first);
  }

  // For f32 only.
  Value* root(Value* a) {
    require(is_between_limits(a));
    Value* inverse = b_.emit(Op::estimate_reciprocal_root, type_, {a});
    Value* first = b_.binary(Op::fmul, a, inverse);
    return fma(fma(negated(first), first, a), b_.binary(Op::fmul, inverse, number(0.5)), first);
  }

 private:
  Value* number(double value) { return b_.function().float_constant(type_, value); }
  Value* fma(Value* a, Value* b, Value* c) { return b_.emit(Op::fma, type_, {a, b, c}); }
  Value* negated(Value* a) {
    return a->is_constant() ? number(-float_value(*a)) : b_.emit(Op::fneg, type_, {a});
  }
  Value* error_of(Value* inverse, Value* b) { return fma(negated(b), inverse, number(1)); }

  Value* reciprocal(Value* b) {
    if (is_moderate_constant(*b)) return number(1 / float_value(*b));
    Value* inverse = b_.emit(Op::estimate_reciprocal, type_, {b});
    if (type_ == Type::f64) {
      // With its last bit set, the estimate also rounds the right way for a divisor of all ones.
      inverse =
          b_.bitcast(b_.binary_constant(Op::bit_or, b_.bitcast(inverse, Type::i64), 1), type_);
      Value* error = error_of(inverse, b);
      inverse = fma(inverse, fma(error, error, error), inverse);
    }
    return fma(inverse, error_of(inverse, b), inverse);
  }

  // The upper word of an f64, read as an f32, orders it among others, and is cheaper to compare.
  Value* leading_part(Value* value) {
    if (type_ == Type::f32) return value;
    Value* word = b_.binary(Op::lshr, b_.bitcast(value, Type::i64), b_.i32(32));
    return b_.bitcast(b_.resize(word, Type::i32, false), Type::f32);
  }

  Value* is_between_limits(Value* part) {
    const auto limit = [&](int sign) {
      return leading_part(number(std::ldexp(1, sign * safe_exponent(type_))));
    };
    return b_.binary(Op::bit_and, b_.binary(Op::fle, limit(-1), part),
                     b_.binary(Op::fle, part, limit(1)));
  }

  Value* is_moderate(Value* value) {
    return is_between_limits(b_.emit(Op::fabs, Type::f32, {leading_part(value)}));
  }

  void require(Value* condition) { is_safe_ = b_.binary(Op::bit_and, is_safe_, condition); }

  Builder& b_;
  Type type_;
  Value* is_safe_;
};

using Group = std::vector<Value*>;

void batch(const Group& members) {
  const Type type = members.front()->type;
  Builder builder(members.back()->next());
  Stepper stepper(builder, type);
  std::vector<Value*> results;
  results.reserve(members.size());
  for (const Value* member : members)
    results.push_back(member->op == Op::sqrt
                          ? stepper.root(member->operand(0))
                          : stepper.quotient(member->operand(0), member->operand(1)));
  Block* fast = builder.block();
  Block* slow = nullptr;
  if_then(builder, builder.logical_not(stepper.is_safe()), [&] { slow = builder.block(); });
  for (std::size_t i = 0; i < members.size(); i++) {
    Value* merged = builder.phi(type);
    members[i]->replace_uses_with(merged);
    members[i]->move_before(slow->last());
    merged->add_incoming(results[i], fast);
    merged->add_incoming(members[i], slow);
  }
}

std::vector<Group> gather(const Function& function, Op op, Type type) {
  const std::size_t most = cost::batched_division_bytes / bytes_of(type);
  Gatherer gatherer;
  for (const Block* block : function.blocks) {
    gatherer.close_group();
    for (Value* value : *block) {
      if (value->op != op || value->type != type || (type == Type::f32 && value->has(fast)))
        gatherer.pass_over(value);
      else if (gatherer.open_size() == most || !gatherer.try_to_join(value))
        gatherer.start_group(value);
    }
  }
  return gatherer.groups;
}

// Whether a division's reciprocal is known, or serves other divisions or iterations too.
bool has_cheap_reciprocal(const Value& division, const analysis::Loops& loops) {
  const Value* divisor = division.operand(1);
  if (divisor->is_constant()) return is_moderate_constant(*divisor);
  const auto divides_by_it = [&](const Value* user) {
    return user != &division && user->op == Op::fdiv && user->operand(1) == divisor;
  };
  const analysis::Loop* loop = loops.around(division.block());
  return (loop && !loops.contains(*loop, divisor)) ||
         std::ranges::any_of(divisor->users(), divides_by_it);
}

void batch_all(Function& function, Op op, Type type) {
  std::vector<Group> groups = gather(function, op, type);
  if (groups.empty()) return;
  const analysis::Loops loops(function);
  std::erase_if(groups, [&](const Group& group) {
    return group.size() < cost::min_batched_divisions &&
           std::ranges::none_of(group, [&](const Value* member) {
             return op == Op::fdiv && has_cheap_reciprocal(*member, loops);
           });
  });
  // From the end, so that cutting a block moves each instruction only once.
  std::for_each(groups.rbegin(), groups.rend(), batch);
}

}  // namespace

void batch_divisions(Function& function) {
  batch_all(function, Op::sqrt, Type::f32);
  batch_all(function, Op::fdiv, Type::f32);
  batch_all(function, Op::fdiv, Type::f64);
  simplify(function);
}

}  // namespace gangway::passes
