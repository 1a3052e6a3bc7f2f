// SPDX-License-Identifier: GPL-3.0-or-later
// ptxas makes an IEEE division or square root of f32 a few Newton steps and a branch to a slow path
// for extreme operands.  No instruction moves across that branch, so a thread waits out each in
// turn. Here independent ones take their steps together, and share one branch.
#include <algorithm>
#include <cmath>

#include "nvptx-target/cost-model.h"
#include "nvptx-target/ir/edit.h"
#include "nvptx-target/ir/structure.h"
#include "nvptx-target/passes/gatherer.h"
#include "nvptx-target/passes/passes.h"

namespace gangway::passes {
namespace {

using namespace ir;

// With operands between 2^-48 and 2^48, no quotient or remainder below overflows or is subnormal.
constexpr int safe_exponent = 48;

class Stepper {
 public:
  explicit Stepper(Builder& builder) : b_(builder), is_safe_(builder.constant(Type::i1, 1)) {}

  [[nodiscard]] Value* is_safe() const { return is_safe_; }

  Value* quotient(Value* a, Value* b) {
    for (Value* operand : {a, b}) require_moderate(b_.emit(Op::fabs, Type::f32, {operand}));
    Value* guess = estimate("rcp", b);
    Value* reciprocal = fma(guess, fma(negated(b), guess, number(1)), guess);
    Value* first = b_.binary(Op::fmul, a, reciprocal);
    return fma(reciprocal, fma(negated(b), first, a), first);
  }

  Value* root(Value* a) {
    require_moderate(a);
    Value* reciprocal = estimate("rsqrt", a);
    Value* first = b_.binary(Op::fmul, a, reciprocal);
    return fma(fma(negated(first), first, a), b_.binary(Op::fmul, reciprocal, number(0.5)), first);
  }

 private:
  Value* number(double value) { return b_.function().float_constant(Type::f32, value); }
  Value* fma(Value* a, Value* b, Value* c) { return b_.emit(Op::fma, Type::f32, {a, b, c}); }
  Value* negated(Value* a) { return b_.emit(Op::fneg, Type::f32, {a}); }

  Value* estimate(const std::string& mnemonic, Value* operand) {
    Value* statement = b_.emit(Op::assembly, Type::tuple, {operand});
    statement->text = mnemonic + ".approx.ftz.f32 %0, %1;";
    statement->flags = no_memory;
    return b_.emit(Op::extract, Type::f32, {statement});
  }

  void require_moderate(Value* value) {
    is_safe_ = b_.binary(Op::bit_and, is_safe_,
                         b_.binary(Op::fle, number(std::ldexp(1, -safe_exponent)), value));
    is_safe_ = b_.binary(Op::bit_and, is_safe_,
                         b_.binary(Op::fle, value, number(std::ldexp(1, safe_exponent))));
  }

  Builder& b_;
  Value* is_safe_;
};

void batch(const std::vector<Value*>& members) {
  Builder builder(members.back()->next());
  Stepper stepper(builder);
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
    Value* merged = builder.phi(Type::f32);
    members[i]->replace_uses_with(merged);
    members[i]->move_before(slow->last());
    merged->add_incoming(results[i], fast);
    merged->add_incoming(members[i], slow);
  }
}

}  // namespace

void batch_divisions(Function& function) {
  for (const Op op : {Op::sqrt, Op::fdiv}) {
    Gatherer gatherer;
    for (const Block* block : function.blocks) {
      gatherer.close_group();
      for (Value* value : *block) {
        if (value->op != op || value->type != Type::f32 || value->has(fast))
          gatherer.pass_over(value);
        else if (gatherer.open_size() == cost::max_batched_divisions ||
                 !gatherer.try_to_join(value))
          gatherer.start_group(value);
      }
    }
    // From the end, so that cutting a block moves each instruction only once.
    for (const std::vector<Value*>& group :
         std::vector(gatherer.groups.rbegin(), gatherer.groups.rend()))
      if (group.size() >= cost::min_batched_divisions) batch(group);
  }
  simplify(function);
}

}  // namespace gangway::passes
