// SPDX-License-Identifier: GPL-3.0-or-later
#include "nvptx-target/polyhedral/guard.h"

#include "nvptx-target/polyhedral/dependences.h"

namespace gangway::polyhedral {

using namespace ir;
using analysis::Polynomial;

namespace {

// Leaves room to add a few dozen products.
constexpr std::int64_t product_limit = std::int64_t{1} << 56;

}  // namespace

Lookup Guard::parameters() const {
  return [this](Name name) {
    return builder_.resize(model_.reader.parameters().at(name.number), Type::i64, true);
  };
}

void Guard::demand(Value* condition) {
  passes_ = passes_ ? builder_.binary(Op::bit_and, passes_, condition) : condition;
}

void Guard::demand_if(Value* premise, Value* condition) {
  demand(builder_.binary(Op::bit_or, builder_.logical_not(premise), condition));
}

Value* Guard::magnitude(Value* value) { return builder_.emit(Op::abs, Type::i64, {value}); }

Value* Guard::product(Value* a, Value* b, Value* matters) {
  if (a->is_constant(1)) return b;
  Value* room = builder_.binary(Op::udiv, builder_.i64(product_limit),
                                builder_.binary_constant(Op::umax, magnitude(a), 1));
  demand_if(matters, builder_.binary(Op::ule, magnitude(b), room));
  return builder_.binary(Op::mul, a, b);
}

Value* Guard::evaluate(const Polynomial& sum, Value* matters) {
  if (const auto constant = sum.as_constant()) return builder_.i64(*constant);
  Value* total = builder_.i64(0);
  for (const auto& [monomial, coefficient] : sum.terms()) {
    Value* term = builder_.i64(coefficient);
    for (Value* atom : monomial)
      term = product(term, builder_.resize(atom, Type::i64, true), matters);
    total = builder_.binary(Op::add, total, term);
  }
  return total;
}

Guard::Interval Guard::nothing() const {
  return {builder_.constant(Type::i1, 0), builder_.i64(INT64_MAX), builder_.i64(INT64_MIN)};
}

void Guard::widen(Interval& interval, const Interval& other) {
  const auto extreme = [&](Op op, Value* bound, Value* candidate) {
    return builder_.select(other.exists, builder_.binary(op, bound, candidate), bound);
  };
  interval = {builder_.binary(Op::bit_or, interval.exists, other.exists),
              extreme(Op::smin, interval.least, other.least),
              extreme(Op::smax, interval.greatest, other.greatest)};
}

// For each side, the interval that holds it in all of the boxes.
std::vector<Guard::Interval> Guard::sides_of(const std::vector<Box>& boxes, std::size_t rank) {
  std::vector<Interval> sides(rank, nothing());
  const Lookup lookup = parameters();
  for (const Box& box : boxes) {
    Value* exists = box.where.build(builder_, lookup);
    for (std::size_t d = 0; d < rank; d++) {
      const Interval side{exists, box.sides[d].least.build(builder_, lookup),
                          box.sides[d].greatest.build(builder_, lookup)};
      boxes.size() == 1 ? void(sides[d] = side) : widen(sides[d], side);
    }
  }
  return sides;
}

Guard::Interval Guard::sum_of(const std::vector<Interval>& sides,
                              const std::vector<Polynomial>& factors) {
  Interval sum{sides.front().exists, builder_.i64(0), builder_.i64(0)};
  for (std::size_t d = 0; d < sides.size(); d++) {
    Value* factor = evaluate(factors[d], sum.exists);
    Value* a = product(factor, sides[d].least, sum.exists);
    Value* b = product(factor, sides[d].greatest, sum.exists);
    sum.least = builder_.binary(Op::add, sum.least, builder_.binary(Op::smin, a, b));
    sum.greatest = builder_.binary(Op::add, sum.greatest, builder_.binary(Op::smax, a, b));
  }
  return sum;
}

Guard::Interval Guard::values_in(const Box& box) {
  std::vector<Polynomial> factors;
  for (const Box::Side& side : box.sides) factors.push_back(side.factor);
  return sum_of(sides_of({box}, factors.size()), factors);
}

Guard::Interval Guard::bytes_of(const Array& array, const std::vector<Box>& boxes) {
  // Loops may see the array in different shapes, so a box around their boxes would be too large.
  const auto bytes_in = [&](const std::vector<Box>& some) {
    return sum_of(sides_of(some, array.strides.size()), array.strides);
  };
  const bool is_one_box = boxes.size() == 1 || array.strides.size() == 1;
  Interval sum = is_one_box ? bytes_in(boxes) : nothing();
  for (const Box& box : boxes)
    if (!is_one_box) widen(sum, bytes_in({box}));
  Value* origin = array.origin.build(builder_);
  Value* last_byte =
      builder_.binary_constant(Op::add, sum.greatest, array.strides.back().constant_term() - 1);
  return {sum.exists, builder_.binary(Op::add, origin, sum.least),
          builder_.binary(Op::add, origin, last_byte)};
}

Guard::Interval Guard::bytes_of(const Array& array) {
  const auto [entry, is_new] = bytes_.try_emplace(&array);
  if (!is_new) return entry->second;
  entry->second = array.reach.empty() ? bytes_of(array, array.boxes) : nothing();
  for (const Box& box : array.reach) widen(entry->second, values_in(box));
  return entry->second;
}

Value* Guard::length(Builder& builder, const Interval& interval) {
  Value* distance = builder.binary(Op::sub, interval.greatest, interval.least);
  return builder.select(interval.exists, builder.binary_constant(Op::add, distance, 1),
                        builder.i64(0));
}

// Each stride must step over all that the dimensions with smaller strides can reach.
void Guard::demand_distinct_elements(const std::vector<Polynomial>& strides,
                                     const std::vector<Box>& boxes) {
  if (strides.size() < 2) return;
  const std::vector<Interval> sides = sides_of(boxes, strides.size());
  Value* exists = sides.front().exists;
  std::vector<Value*> steps;
  std::vector<Value*> widths;
  std::vector<Value*> reaches;
  for (std::size_t d = 0; d < sides.size(); d++) {
    steps.push_back(magnitude(evaluate(strides[d], exists)));
    widths.push_back(builder_.binary(Op::sub, sides[d].greatest, sides[d].least));
    reaches.push_back(product(steps[d], widths[d], exists));
  }
  for (std::size_t d = 0; d + 1 < sides.size(); d++) {
    Value* below = builder_.binary(Op::add, steps.back(), reaches.back());
    for (std::size_t e = 0; e + 1 < sides.size(); e++) {
      if (e == d) continue;
      Value* is_inner = builder_.binary(Op::ule, steps[e], steps[d]);
      below =
          builder_.binary(Op::add, below, builder_.select(is_inner, reaches[e], builder_.i64(0)));
    }
    demand_if(builder_.binary(Op::bit_and, exists, builder_.binary_constant(Op::ne, widths[d], 0)),
              builder_.binary(Op::ule, below, steps[d]));
  }
}

void Guard::demand_no_overlap(const Array& a, const Array& b) {
  const Interval first = bytes_of(a);
  const Interval second = bytes_of(b);
  const auto address = [&](const Array& array, Value* offset) {
    return builder_.binary(Op::add, builder_.bitcast(array.base, Type::i64), offset);
  };
  Value* is_below = builder_.binary(Op::slt, address(a, first.greatest), address(b, second.least));
  Value* is_above = builder_.binary(Op::slt, address(b, second.greatest), address(a, first.least));
  demand_if(builder_.binary(Op::bit_and, first.exists, second.exists),
            builder_.binary(Op::bit_or, is_below, is_above));
}

Value* Guard::build() {
  for (const Array& array : model_.arrays)
    if (array.is_written) demand_distinct_elements(array.strides, array.boxes);
  return build_for_extents();
}

Value* Guard::build_for_extents() {
  for (Value* parameter : model_.reader.parameters())
    if (parameter->type == Type::i64)
      demand(builder_.binary_constant(Op::ult, magnitude(parameter), parameter_limit));
  for (const auto& [values, least, greatest] : model_.reader.requirements()) {
    if (values.sides.empty()) continue;
    const Interval sum = values_in(values);
    demand_if(sum.exists, builder_.binary(Op::sle, builder_.i64(least), sum.least));
    demand_if(sum.exists, builder_.binary_constant(Op::sle, sum.greatest, greatest));
  }
  for (auto a = model_.arrays.begin(); a != model_.arrays.end(); ++a)
    for (auto b = model_.arrays.begin(); b != a; ++b)
      if (needs_overlap_test(model_, *a, *b)) demand_no_overlap(*a, *b);
  return passes_;
}

}  // namespace gangway::polyhedral
