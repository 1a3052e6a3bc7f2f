// SPDX-License-Identifier: GPL-3.0-or-later
#include "nvptx-target/polyhedral/reductions.h"

#include <algorithm>
#include <set>

#include "nvptx-target/reorg/reorg.h"

namespace gangway::polyhedral {
namespace {

using namespace ir;
using analysis::Loop;

// The partial results that follow from one value.
class Chain {
 public:
  Chain(Value* start, const std::function<bool(const Value*)>& counts)
      : start_(start), members_{start}, known_{start} {
    for (std::size_t i = 0; i < members_.size(); i++)
      for (Value* user : members_[i]->users())
        if (counts(user) && known_.insert(user).second) members_.push_back(user);
  }

  [[nodiscard]] const std::vector<Value*>& members() const { return members_; }

  std::optional<Op> combiner(const Value* end, Regrouping regrouping) {
    regrouping_ = regrouping;
    const auto is_step = [&](const Value* value) { return value == start_ || accepts(*value); };
    if (!flows(end) || !std::ranges::all_of(members_, is_step)) return std::nullopt;
    // Conversions, as in a sum of doubles into a float, only add to the rounding of arithmetic.
    const bool converts = std::ranges::count(members_, Op::fconvert, &Value::op) != 0;
    return !converts || combiner_ == Op::fadd || combiner_ == Op::fmul ? combiner_ : std::nullopt;
  }

 private:
  [[nodiscard]] bool has(const Value* value) const { return known_.contains(value); }

  bool agree(Op op) { return combiner_.value_or(op) == op && (combiner_ = op); }

  // Whether a value can stand where a partial result does.  To set a flag is to join it with that
  // constant.
  bool flows(const Value* value) {
    if (has(value)) return value->type == start_->type;
    return value->is_constant() && value->type == Type::i1 &&
           agree(value->immediate ? Op::bit_or : Op::bit_and);
  }

  // `a < x ? x : a` and its kin.
  std::optional<Op> extremum(const Value& choice) const {
    const Value* test = choice.operand(0);
    if (choice.op != Op::select || test->operands().size() != 2 ||
        has(choice.operand(1)) == has(choice.operand(2)) ||
        !std::ranges::is_permutation(test->operands(),
                                     std::array{choice.operand(1), choice.operand(2)}))
      return std::nullopt;
    const bool takes_less = choice.operand(1) == test->operand(0);
    switch (test->op) {
      case Op::flt:
      case Op::fle: return takes_less ? Op::fmin : Op::fmax;
      case Op::slt:
      case Op::sle: return takes_less ? Op::smin : Op::smax;
      case Op::ult:
      case Op::ule: return takes_less ? Op::umin : Op::umax;
      default: return std::nullopt;
    }
  }

  bool accepts(const Value& value) {
    const std::vector<Value*>& operands = value.operands();
    const auto flowing = [&](const Value* operand) { return flows(operand); };
    if (value.is_phi()) return std::ranges::all_of(operands, flowing);
    if (value.op == Op::select && !has(value.operand(0)))
      return flows(value.operand(1)) && flows(value.operand(2));
    if (value.op >= Op::slt && value.op <= Op::fle)
      return std::ranges::all_of(value.users(), [&](const Value* user) {
        return user->operand(0) == &value && extremum(*user);
      });
    if (value.op == Op::select) {
      const std::optional<Op> op = extremum(value);
      return op && agree(*op);
    }
    const bool can_regroup = regrouping_ == Regrouping::allowed || value.has(fast);
    if (std::ranges::count_if(operands, [&](const Value* v) { return has(v); }) != 1) return false;
    switch (value.op) {
      case Op::fconvert: return true;
      case Op::sub: return has(operands[0]) && agree(Op::add);
      case Op::fsub: return can_regroup && has(operands[0]) && agree(Op::fadd);
      case Op::fma: return can_regroup && has(operands[2]) && agree(Op::fadd);
      case Op::fadd:
      case Op::fmul: return can_regroup && agree(value.op);
      case Op::add:
      case Op::mul:
      case Op::bit_and:
      case Op::bit_or:
      case Op::bit_xor:
      case Op::smin:
      case Op::smax:
      case Op::umin:
      case Op::umax:
      case Op::fmin:
      case Op::fmax: return agree(value.op);
      default: return false;
    }
  }

  Value* start_;
  std::vector<Value*> members_;
  std::set<const Value*> known_;
  Regrouping regrouping_ = Regrouping::forbidden;
  std::optional<Op> combiner_;
};

// Another phi of the header that takes a partial result joins the chain, and breaks it.
std::optional<Op> combiner_of(Value* phi, const Loop& loop, const analysis::Loops& loops,
                              Regrouping regrouping) {
  Chain chain(phi, [&](const Value* user) { return loops.contains(loop, user); });
  const auto is_other_phi = [&](const Value* member) {
    return member != phi && member->block() == loop.header;
  };
  if (std::ranges::any_of(chain.members(), is_other_phi)) return std::nullopt;
  return chain.combiner(phi->incoming(loop.latches.front()), regrouping);
}

}  // namespace

std::optional<Op> combiner_between(Value* start, Value* end,
                                   const std::function<bool(const Value*)>& counts,
                                   Regrouping regrouping) {
  return Chain(start, counts).combiner(end, regrouping);
}

const Value* find_recurrence(const Loop& loop, const analysis::Loops& loops,
                             Regrouping regrouping) {
  for (Value* phi : loop.header->phis())
    if (phi->op == Op::phi && !combiner_of(phi, loop, loops, regrouping)) return phi;
  return nullptr;
}

std::vector<Value*> partial_results(Value* phi, const Loop& loop, const analysis::Loops& loops) {
  return Chain(phi, [&](const Value* user) { return loops.contains(loop, user); }).members();
}

void make_independent(const Loop& loop, const analysis::Loops& loops,
                      std::vector<Value*>& extremes) {
  for (Value* phi : loop.header->phis()) {
    if (phi->op == Op::reduce) continue;
    phi->combiner = combiner_of(phi, loop, loops, Regrouping::allowed).value_or(Op::constant);
    phi->op = Op::reduce;
    // A partial sum may overflow where no sum of the program does.
    for (Value* member : partial_results(phi, loop, loops)) member->flags &= ~(nsw | nuw);
    if (phi->combiner == Op::fmin || phi->combiner == Op::fmax) extremes.push_back(phi);
  }
  loop.counted()->loop.order = LoopAttributes::Order::independent;
}

bool is_combined_at_once(const Value& reduce, const analysis::Loops& loops) {
  const Loop& loop = *loops.around(reduce.block());
  const auto is_total = [&](const Value* part) { return part->block() == loop.header; };
  const auto is_fit = [&](const Value* user) {
    if (loops.contains(loop, user)) return true;
    const Value* before = user;
    while (before && (before->op == Op::combine || before->is(OpInfo::pure)))
      before = before->previous();
    return user->op == Op::combine && user->combiner == reduce.combiner && !before &&
           user->block() == loop.header->successors()[1] &&
           user->operand(0)->block() != user->block() &&
           std::all_of(user->operands().begin() + 1, user->operands().end(), is_total);
  };
  return reorg::starts_at_identity(reduce, loop) && std::ranges::all_of(reduce.users(), is_fit);
}

}  // namespace gangway::polyhedral
