// SPDX-License-Identifier: GPL-3.0-or-later
// The ways to write a maximum differ in what they do with a NaN, and with a tie of +0 and -0:
//
//   m = fmax(m, x)      a NaN loses                              either zero
//   m = x > m ? x : m   a NaN in x loses, and one in m stays     the first; with >=, the last
//   m = m > x ? m : x   a NaN in x wins, until the next x comes  the last; with >=, the first
//
// Threads start from an infinity and are joined by `fmax`, which would lose every NaN and know no
// order.  So the reduction runs over keys: a NaN's always wins or always loses, and a zero's holds
// the time at which the sequential loop meets it.  That is exact but for a NaN in the third way,
// and for a zero whose time is not known.  There a NaN, or -0, wins, and such a result is computed
// again in order, by a copy of the loop that writes nothing.
#include "nvptx-target/polyhedral/extremes.h"

#include <algorithm>
#include <cmath>
#include <deque>
#include <set>

#include "nvptx-target/analysis/aliasing.h"
#include "nvptx-target/cost-model.h"
#include "nvptx-target/ir/edit.h"
#include "nvptx-target/ir/structure.h"
#include "nvptx-target/passes/passes.h"
#include "nvptx-target/polyhedral/editing.h"
#include "nvptx-target/polyhedral/keys.h"
#include "nvptx-target/polyhedral/polyhedral.h"
#include "nvptx-target/polyhedral/reductions.h"
#include "nvptx-target/remarks.h"

namespace gangway::polyhedral {
namespace {

using namespace ir;
using analysis::Loop;

// Whether the sign bit is clear, unless it is a NaN.
bool is_unsigned(const Value* number, unsigned depth = 0) {
  if (depth > cost::max_searched_depth) return false;
  const auto has_unsigned = [&](std::size_t i) {
    return is_unsigned(number->operand(i), depth + 1);
  };
  const auto is_unsigned_product = [&] {
    return number->operand(0) == number->operand(1) || (has_unsigned(0) && has_unsigned(1));
  };
  switch (number->op) {
    case Op::constant: return number->type != Type::f16 && !std::signbit(float_value(*number));
    case Op::fabs: return true;
    case Op::sqrt:
    case Op::fconvert: return has_unsigned(0);
    case Op::fmul: return is_unsigned_product();
    case Op::fma: return is_unsigned_product() && has_unsigned(2);
    case Op::fadd:
    case Op::fdiv: return has_unsigned(0) && has_unsigned(1);
    default: return false;
  }
}

// Joins a partial result with an element.
struct Step {
  Value* instruction;
  std::size_t partial;  // the numbers of the operands
  std::size_t element;

  [[nodiscard]] bool compares() const { return instruction->op == Op::select; }
  // A comparison with a NaN is false, so a `select` gives its last operand.
  [[nodiscard]] bool takes_nan() const { return element == 2; }
  [[nodiscard]] bool holds_nan() const { return partial == 2; }
  [[nodiscard]] bool takes_tie() const {
    return compares() && takes_nan() == (instruction->operand(0)->op == Op::flt);
  }
  [[nodiscard]] bool may_meet_negative_zero() const {
    return !is_unsigned(instruction->operand(element));
  }
};

std::vector<Step> steps_of(const std::vector<Value*>& chain) {
  const std::set<const Value*> members(chain.begin(), chain.end());
  std::vector<Step> steps;
  for (Value* value : chain) {
    const bool is_choice = value->op == Op::select && members.contains(value->operand(0));
    if (!is_choice && value->op != chain.front()->combiner) continue;
    Step& step = steps.emplace_back(Step{value, is_choice ? 1U : 0U, is_choice ? 2U : 1U});
    if (!members.contains(value->operand(step.partial))) std::swap(step.partial, step.element);
  }
  return steps;
}

// What it takes to compute one of a parallel loop's reductions apart from the loop's other work.
class Slice {
 public:
  Slice(Value* reduce, const Loop& loop, const analysis::Loops& loops)
      : loop_(loop), loops_(loops), aliasing_(loop.header->function) {
    for (Value* value : loop.instructions()) {
      places_.emplace(value, places_.size());
      if (analysis::writes_memory(*value)) writes_.push_back(value);
      if (value->is(OpInfo::terminator)) waiting_.push_back(value);
    }
    for (waiting_.push_back(reduce); !waiting_.empty();) {
      Value* value = waiting_.back();
      waiting_.pop_back();
      if (!places_.contains(value) || !members_.insert(value).second) continue;
      std::ranges::copy(value->operands(), std::back_inserter(waiting_));
      if (value->op != Op::load) continue;
      for (Value* write : writes_) compare(value, write);
    }
  }

  // Where its loads find the values that they do in the loop.
  bool can_run_before = true;
  bool can_run_after = true;

  [[nodiscard]] bool contains(const Value* value) const { return members_.contains(value); }

  // A copy of the loop with no other write.  It is not yet linked to the function's other blocks.
  [[nodiscard]] Cloner copy() const {
    Cloner cloner(loop_.header->function);
    cloner.copy(loop_.blocks);
    for (Value* write : writes_)
      if (!contains(write)) cloner(write)->erase();
    return cloner;
  }

 private:
  void compare(Value* load, Value* write) {
    const Value* read = analysis::origin(load->operand(0));
    const Value* written = analysis::origin(write->operand(0));
    const bool is_local = places_.contains(read);
    const bool are_separate = loop_.counted()->has(has_separate_arrays) && read != written &&
                              !is_local && !places_.contains(written);
    if (are_separate || !aliasing_.may_overlap(load, write, true)) return;
    if (is_local && read->is_slot() && read == written) return waiting_.push_back(write);
    const bool is_in_order = !is_local && !read->is_slot() && meet_in_one_iteration(load, write);
    can_run_before &= is_in_order && places_.at(load) < places_.at(write);
    can_run_after &= is_in_order && places_.at(write) < places_.at(load);
  }

  [[nodiscard]] bool meet_in_one_iteration(const Value* a, const Value* b) const {
    for (const Loop* around = loops_.around(a->block()); around != &loop_; around = around->parent)
      if (loops_.contains(*around, b) && !around->is_parallel()) return false;
    return true;
  }

  const Loop& loop_;
  const analysis::Loops& loops_;
  analysis::Aliasing aliasing_;
  std::unordered_map<const Value*, std::size_t> places_;
  std::vector<Value*> writes_;
  std::vector<Value*> waiting_;
  std::set<const Value*> members_;
};

// A floating-point `reduce` by `fmin` or `fmax`.
class Extreme {
 public:
  Extreme(Value* reduce, const analysis::Loops& loops)
      : reduce_(reduce),
        loops_(loops),
        loop_(*loops.around(reduce->block())),
        entry_(loop_.entries.front()),
        initial_(reduce->incoming(entry_)),
        chain_(partial_results(reduce, loop_, loops)),
        steps_(steps_of(chain_)),
        readers_(reduce->users()) {
    std::erase_if(readers_, [&](const Value* user) { return loops.contains(loop_, user); });
  }

  // Says whether it changed the flow of control.  `waiting` has the extremes that are yet to come.
  bool make_exact(const Unit& unit, std::deque<Value*>& waiting) {
    const bool meets_both_zeros = any(&Step::compares) && any(&Step::may_meet_negative_zero);
    if (all([](const Step& step) { return step.instruction->has(fast); }) ||
        (!any(&Step::takes_nan) && !meets_both_zeros && starts_at_plain_number())) {
      forget_inner_loops(waiting);
      return false;
    }
    if (meets_both_zeros) {
      std::vector<Value*> instructions;
      for (const Step& step : steps_) instructions.push_back(step.instruction);
      times_ = times_of(instructions, loop_, loops_);
      lacks_times_ = times_.empty();
    }
    if (!lacks_times_ && !any(&Step::takes_nan) &&
        (all(&Step::holds_nan) || !any(&Step::holds_nan))) {
      Builder after = after_loop();
      const auto [number, is_nan] = reduce_keys(any(&Step::holds_nan), after);
      deliver(after.select(is_nan, initial_, number));
      return false;
    }
    const Slice slice(reduce_, loop_, loops_);
    if (slice.can_run_after) {
      repeat_if_in_doubt(slice);
    } else if (slice.can_run_before) {
      move_in_front(slice, waiting);
    } else {
      unit.remark(loop_.counted()->location,
                  "loop stays sequential: a NaN or a -0 would make its maximum or minimum depend "
                  "on the order" +
                      advise("acc loop independent reduction(...)"));
      make_sequential(*loop_.counted());
      return false;
    }
    return true;
  }

 private:
  using StepTest = std::function<bool(const Step&)>;
  [[nodiscard]] bool any(const StepTest& test) const { return std::ranges::any_of(steps_, test); }
  [[nodiscard]] bool all(const StepTest& test) const { return std::ranges::all_of(steps_, test); }

  // Neither a NaN nor -0.
  [[nodiscard]] bool starts_at_plain_number() const {
    if (!initial_->is_constant() || initial_->type == Type::f16) return false;
    const double number = float_value(*initial_);
    return !std::isnan(number) && (number != 0 || !std::signbit(number));
  }

  void forget_inner_loops(std::deque<Value*>& waiting) const {
    std::erase_if(waiting, [&](const Value* inner) { return std::ranges::count(chain_, inner); });
  }

  // A step that takes a tie outranks all before it, and any other is outranked by them.  The
  // initial value has rank zero.
  Value* rank_of(std::size_t step, Builder& builder) const {
    Value* time = times_.empty() ? builder.i64(lacks_times_ ? 0 : 1) : times_[step];
    return steps_[step].takes_tie() ? time : builder.binary(Op::sub, builder.i64(0), time);
  }

  [[nodiscard]] Builder after_loop() const {
    return Builder(loop_.header->successors()[1]->first_ordinary());
  }

  void deliver(Value* result) const {
    for (Value* reader : readers_) replace_operand(reader, reduce_, result);
  }

  struct Result {
    Value* number;
    Value* is_nan;  // `number` then means nothing
  };

  Result reduce_keys(bool initial_nan_wins, Builder& after) {
    const Keys keys(*reduce_, /*ranks_zeros=*/any(&Step::compares));
    std::vector<Value*> comparisons;
    for (Value* member : chain_) {
      if (member->type == Type::i1)
        comparisons.push_back(member);
      else
        member->type = keys.type;
      if (member->op == Op::reduce) member->combiner = keys.combiner;
      if (member->op == Op::select) member->flags = 0;
    }
    Builder before(entry_->last());
    reduce_->set_operand(reduce_->blocks[0] == entry_ ? 0 : 1,
                         keys.key_of(before, initial_, initial_nan_wins, before.i64(0)));
    for (std::size_t i = 0; const Step& step : steps_) {
      Builder at(step.instruction);
      Value* key = keys.key_of(at, step.instruction->operand(step.element), step.takes_nan(),
                               rank_of(i++, at));
      step.instruction->replace_with(
          at.binary(keys.combiner, step.instruction->operand(step.partial), key));
    }
    for (Value* comparison : comparisons) comparison->erase();
    return {keys.number_of(after, reduce_), keys.is_nan(after, reduce_)};
  }

  // Runs a copy of the loop at the builder's place, and returns its result.
  Value* run(const Cloner& copy, Builder& builder) const {
    Block* header = copy(loop_.header);
    Block* in = builder.function().add_block();
    Block* out = header->last()->blocks[1] = builder.function().add_block();
    Builder(in).jump(header);
    rename_predecessor(header, entry_, in);
    Builder(out).jump(detour(builder, in));
    return copy(reduce_);
  }

  void repeat_if_in_doubt(const Slice& slice) {
    const Cloner copy = slice.copy();
    for (Block* block : loop_.blocks)
      if (block->last()->op == Op::loop) make_sequential(*copy(block)->last());
    Builder after = after_loop();
    auto [number, is_in_doubt] = reduce_keys(/*initial_nan_wins=*/true, after);
    if (lacks_times_) {
      const unsigned width = bits_of(number->type);
      is_in_doubt =
          after.binary(Op::bit_or, is_in_doubt,
                       after.binary_constant(Op::eq, after.bitcast(number, integer_type(width)),
                                             INT64_MIN >> (64 - width)));
    }
    const Variable result(after, number);
    if_then(after, is_in_doubt, [&] { result.set(after, run(copy, after)); });
    deliver(result.get(after));
  }

  // The loop overwrites what the reduction reads, so that gets a loop of its own.
  void move_in_front(const Slice& slice, std::deque<Value*>& waiting) {
    const Cloner copy = slice.copy();
    std::vector<Value*> copies{copy(reduce_)};
    for (Value* inner : waiting)
      if (slice.contains(inner)) copies.push_back(copy(inner));
    forget_inner_loops(waiting);
    waiting.insert(waiting.begin(), copies.begin(), copies.end());
    Builder before(add_preheader(loop_));
    deliver(run(copy, before));
    reduce_->replace_with(initial_);
  }

  Value* reduce_;
  const analysis::Loops& loops_;
  const Loop& loop_;
  Block* entry_;
  Value* initial_;
  std::vector<Value*> chain_;
  std::vector<Step> steps_;
  std::vector<Value*> readers_;  // after the loop
  std::vector<Value*> times_;    // of the steps, if zeros of both signs may meet
  bool lacks_times_ = false;     // they may, but a step is in a loop that is not counted
};

}  // namespace

void make_extremes_exact(const Unit& unit, Function& function,
                         const std::vector<Value*>& extremes) {
  std::optional<analysis::Loops> loops;
  bool has_new_loops = false;
  for (std::deque waiting(extremes.begin(), extremes.end()); !waiting.empty();) {
    Value* reduce = waiting.front();
    waiting.pop_front();
    // What was done for one before it may have settled this one too.
    if (reduce->op != Op::reduce || is_integer(reduce->type)) continue;
    if (!loops) loops.emplace(function);
    if (!Extreme(reduce, *loops).make_exact(unit, waiting)) continue;
    loops.reset();
    has_new_loops = true;
  }
  if (has_new_loops) passes::promote_slots(function);
}

}  // namespace gangway::polyhedral
