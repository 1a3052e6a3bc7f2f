// SPDX-License-Identifier: GPL-3.0-or-later
// The ways to write a maximum differ in what they do with a NaN:
//
//   m = fmax(m, x)      a NaN loses
//   m = x > m ? x : m   a NaN in x loses, and one in m stays
//   m = m > x ? m : x   a NaN in x wins, until the next x replaces it
//
// Threads start from an infinity and are joined by `fmax`, which would lose every NaN.  So the
// reduction runs over integer keys that are ordered like the numbers, and a NaN gets the key that
// always wins or the one that always loses.  That is exact for the first two ways.  The third
// depends on the order.  There a NaN wins, and a result that is one is computed again in order, by
// a copy of the loop that writes nothing.
#include "nvptx-target/polyhedral/extremes.h"

#include <algorithm>
#include <cmath>
#include <deque>
#include <set>

#include "nvptx-target/analysis/aliasing.h"
#include "nvptx-target/ir/edit.h"
#include "nvptx-target/ir/structure.h"
#include "nvptx-target/passes/passes.h"
#include "nvptx-target/polyhedral/editing.h"
#include "nvptx-target/polyhedral/polyhedral.h"
#include "nvptx-target/polyhedral/reductions.h"
#include "nvptx-target/remarks.h"

namespace gangway::polyhedral {
namespace {

using namespace ir;
using analysis::Loop;

class Keys {
 public:
  explicit Keys(const Value& reduce)
      : type(integer_type(bits_of(reduce.type))),
        combiner(reduce.combiner == Op::fmax ? Op::smax : Op::smin),
        number_type_(reduce.type),
        greatest_(INT64_MAX >> (64 - bits_of(type))) {}

  const Type type;
  const Op combiner;

  Value* key_of(Builder& builder, Value* number, bool nan_wins) const {
    Value* nan =
        builder.constant(type, nan_wins == (combiner == Op::smax) ? greatest_ : ~greatest_);
    return builder.select(builder.binary(Op::feq, number, number),
                          mirror_negative(builder, builder.bitcast(number, type)), nan);
  }

  // Both extreme keys give the positive NaN.
  Value* number_of(Builder& builder, Value* key) const {
    Value* bits = builder.select(builder.binary_constant(Op::eq, key, ~greatest_),
                                 builder.constant(type, greatest_), mirror_negative(builder, key));
    return builder.bitcast(bits, number_type_);
  }

 private:
  // Between sign and magnitude and two's complement, either way.
  Value* mirror_negative(Builder& builder, Value* bits) const {
    Value* sign = builder.binary(Op::ashr, bits, builder.i32(bits_of(type) - 1));
    return builder.binary(Op::bit_xor, bits, builder.binary_constant(Op::bit_and, sign, greatest_));
  }

  Type number_type_;
  std::int64_t greatest_;
};

// Joins a partial result with an element.
struct Step {
  Value* instruction;
  std::size_t partial;  // the numbers of the operands
  std::size_t element;

  // A comparison with a NaN is false, so a `select` gives its last operand.
  [[nodiscard]] bool takes_nan() const { return element == 2; }
  [[nodiscard]] bool holds_nan() const { return partial == 2; }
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
  bool keep_nans(const Unit& unit, std::deque<Value*>& waiting) {
    if (std::ranges::all_of(steps_, [](const Step& step) { return step.instruction->has(fast); }))
      return false;
    const bool holds_nan = std::ranges::all_of(steps_, &Step::holds_nan);
    if (std::ranges::none_of(steps_, &Step::takes_nan)) {
      if (starts_at_number()) return false;
      if (holds_nan || std::ranges::none_of(steps_, &Step::holds_nan)) {
        Builder after = after_loop();
        deliver(reduce_keys(holds_nan, after));
        return false;
      }
    }
    const Slice slice(reduce_, loop_, loops_);
    if (slice.can_run_after) {
      repeat_if_nan(slice);
    } else if (slice.can_run_before) {
      move_in_front(slice, waiting);
    } else {
      unit.remark(loop_.counted()->location,
                  "loop stays sequential: a NaN would make its maximum or minimum depend on the "
                  "order" +
                      advise("acc loop independent reduction(...)"));
      make_sequential(*loop_.counted());
      return false;
    }
    return true;
  }

 private:
  [[nodiscard]] bool starts_at_number() const {
    return initial_->is_constant() && initial_->type != Type::f16 &&
           !std::isnan(float_value(*initial_));
  }

  [[nodiscard]] Builder after_loop() const {
    return Builder(loop_.header->successors()[1]->first_ordinary());
  }

  void deliver(Value* result) const {
    for (Value* reader : readers_) replace_operand(reader, reduce_, result);
  }

  // Returns the result as a number.
  Value* reduce_keys(bool initial_nan_wins, Builder& after) {
    const Keys keys(*reduce_);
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
                         keys.key_of(before, initial_, initial_nan_wins));
    for (const Step& step : steps_) {
      Builder at(step.instruction);
      Value* key = keys.key_of(at, step.instruction->operand(step.element), step.takes_nan());
      step.instruction->replace_with(
          at.binary(keys.combiner, step.instruction->operand(step.partial), key));
    }
    for (Value* comparison : comparisons) comparison->erase();
    return keys.number_of(after, reduce_);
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

  void repeat_if_nan(const Slice& slice) {
    const Cloner copy = slice.copy();
    for (Block* block : loop_.blocks)
      if (block->last()->op == Op::loop) make_sequential(*copy(block)->last());
    Builder after = after_loop();
    Value* number = reduce_keys(/*initial_nan_wins=*/true, after);
    const Variable result(after, number);
    if_then(after, after.binary(Op::fne, number, number),
            [&] { result.set(after, run(copy, after)); });
    deliver(result.get(after));
  }

  // The loop overwrites what the reduction reads, so that gets a loop of its own.
  void move_in_front(const Slice& slice, std::deque<Value*>& waiting) {
    const Cloner copy = slice.copy();
    std::vector<Value*> copies{copy(reduce_)};
    for (Value* inner : waiting)
      if (slice.contains(inner)) copies.push_back(copy(inner));
    std::erase_if(waiting, [&](const Value* inner) { return std::ranges::count(chain_, inner); });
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
};

}  // namespace

void keep_nans(const Unit& unit, Function& function, const std::vector<Value*>& extremes) {
  std::optional<analysis::Loops> loops;
  bool has_new_loops = false;
  for (std::deque waiting(extremes.begin(), extremes.end()); !waiting.empty();) {
    Value* reduce = waiting.front();
    waiting.pop_front();
    // What was done for one before it may have settled this one too.
    if (reduce->op != Op::reduce || is_integer(reduce->type)) continue;
    if (!loops) loops.emplace(function);
    if (!Extreme(reduce, *loops).keep_nans(unit, waiting)) continue;
    loops.reset();
    has_new_loops = true;
  }
  if (has_new_loops) passes::promote_slots(function);
}

}  // namespace gangway::polyhedral
