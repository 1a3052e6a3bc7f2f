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
// depends on the order, and there the NaN wins for good.
#include "nvptx-target/polyhedral/extremes.h"

#include <algorithm>
#include <cmath>
#include <set>

#include "nvptx-target/polyhedral/editing.h"

namespace gangway::polyhedral {
namespace {

using namespace ir;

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

}  // namespace

void keep_nans(const analysis::Loop& loop, const std::vector<Value*>& chain) {
  Value* reduce = chain.front();
  const std::size_t entry = reduce->blocks[0] == loop.latches.front() ? 1 : 0;
  Value* initial = reduce->operand(entry);
  const std::vector<Step> steps = steps_of(chain);
  const bool starts_at_number =
      initial->is_constant() && initial->type != Type::f16 && !std::isnan(float_value(*initial));
  if ((starts_at_number && std::ranges::none_of(steps, &Step::takes_nan)) ||
      std::ranges::all_of(steps, [](const Step& step) { return step.instruction->has(fast); }))
    return;

  const Keys keys(*reduce);
  std::vector<Value*> readers = reduce->users();
  std::erase_if(readers, [&](const Value* user) { return std::ranges::count(chain, user); });
  std::vector<Value*> comparisons;
  for (Value* member : chain) {
    if (member->type == Type::i1)
      comparisons.push_back(member);
    else
      member->type = keys.type;
    if (member->op == Op::reduce) member->combiner = keys.combiner;
    if (member->op == Op::select) member->flags = 0;
  }
  Builder before(reduce->blocks[entry]->last());
  reduce->set_operand(entry,
                      keys.key_of(before, initial, std::ranges::any_of(steps, &Step::holds_nan)));
  for (const Step& step : steps) {
    Builder at(step.instruction);
    Value* key = keys.key_of(at, step.instruction->operand(step.element), step.takes_nan());
    step.instruction->replace_with(
        at.binary(keys.combiner, step.instruction->operand(step.partial), key));
  }
  for (Value* comparison : comparisons) comparison->erase();
  Builder after(loop.header->successors()[1]->first_ordinary());
  Value* result = keys.number_of(after, reduce);
  for (Value* reader : readers) replace_operand(reader, reduce, result);
}

}  // namespace gangway::polyhedral
