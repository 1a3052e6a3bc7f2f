// SPDX-License-Identifier: GPL-3.0-or-later
// Addition and multiplication respect wrapping, so only an operation that looks at the whole number
// (an extension, a comparison, a division) needs to know that its operand did not wrap.
#include "nvptx-target/polyhedral/affine.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <utility>

#include "nvptx-target/analysis/aliasing.h"
#include "nvptx-target/ir/edit.h"
#include "nvptx-target/polyhedral/tuning.h"

namespace gangway::polyhedral {

using namespace ir;
using analysis::Polynomial;

namespace {

constexpr double max_magnitude = 0x1p61;

bool is_word(Type type) { return type == Type::i32 || type == Type::i64; }

std::int64_t limit_of(Type type) {
  return type == Type::i64 ? parameter_limit : std::int64_t{1} << (bits_of(type) - 1);
}

// The constant that an instruction multiplies or divides by, or 0.
std::int64_t constant_factor(const Value& value) {
  if (!value.operand(1)->is_constant()) return 0;
  const std::int64_t n = value.operand(1)->immediate;
  switch (value.op) {
    case Op::shl:
    case Op::lshr:
    case Op::ashr: return n >= 0 && n < 31 ? std::int64_t{1} << n : 0;
    case Op::bit_and:
      return n > 0 && n < INT32_MAX && std::has_single_bit<std::uint64_t>(n + 1) ? n + 1 : 0;
    default: return n;
  }
}

}  // namespace

std::optional<Box> box_around(const Set& points, const std::vector<Polynomial>& factors) {
  const Set elements = points.without(Family::counter);
  Box box{elements.without(Family::element), {}};
  for (std::size_t d = 0; d < factors.size(); d++) {
    const auto range = elements.without(Family::element, 0, d)
                           .without(Family::element, d + 1)
                           .range({Family::element, d});
    if (!range) return std::nullopt;
    box.sides.push_back(
        {factors[d], range->first.given(box.where), range->second.given(box.where)});
  }
  return box;
}

Set elements_in(const Box& box) {
  Set result = box.where;
  for (std::size_t d = 0; d < box.sides.size(); d++) {
    const Quantity element(Name{Family::element, d});
    result &= (box.sides[d].least <= element) & (element <= box.sides[d].greatest);
  }
  return result;
}

template <class Step>
auto AffineReader::attempt(const Step& step) {
  const std::size_t known = requirements_.size();
  auto result = step();
  if (!result) requirements_.resize(known);
  return result;
}

bool AffineReader::varies(const Value* value) const {
  return count_depths_.contains(value) || loops_.contains(nest_, value);
}

bool AffineReader::require(const Quantity& quantity, const Set& points, std::int64_t least,
                           std::int64_t greatest) {
  const Set values = points & quantity.equals(Name{Family::element, 0});
  Set possible = values;
  for (const Name name : values.names())
    if (name.family == Family::parameter) {
      const std::int64_t limit = limit_of(parameters_[name.number]->type);
      possible &= (Quantity(-limit) <= name) & (Quantity(name) < limit);
    }
  const Quantity value(Name{Family::element, 0});
  if ((possible & (value < least)).is_empty() &&
      (possible & (Quantity(greatest) < value)).is_empty())
    return true;
  // Some programs mean to wrap.
  const Set broken = (values & ((value < least) | (Quantity(greatest) < value)))
                         .without(Family::counter)
                         .without(Family::element);
  if (possible.is_within(broken)) return false;
  std::optional<Box> box = box_around(values, {Polynomial(1)});
  if (box) requirements_.push_back({std::move(*box), least, greatest});
  return box.has_value();
}

bool AffineReader::require(const Polynomial& sum, const Set& points, std::int64_t least,
                           std::int64_t greatest) {
  std::map<Polynomial, Polynomial> by_factor;
  for (const auto& [monomial, coefficient] : sum.terms()) {
    Polynomial::Monomial fixed;
    Polynomial::Monomial moving;
    for (Value* atom : monomial)
      (monomial.size() == 1 || varies(atom) ? moving : fixed).push_back(atom);
    Polynomial factor;
    factor.add(fixed, 1);
    by_factor[factor].add(moving, coefficient);
  }
  Set values = points;
  std::vector<Polynomial> factors;
  for (const auto& [factor, terms] : by_factor) {
    const std::optional<Quantity> quantity = quantity_of(terms, points);
    if (!quantity) return false;
    if (by_factor.size() == 1 && factor.as_constant())
      return require(*quantity, points, least, greatest);
    values &= quantity->equals(Name{Family::element, factors.size()});
    factors.push_back(factor);
  }
  std::optional<Box> box = box_around(values, factors);
  if (box) requirements_.push_back({std::move(*box), least, greatest});
  return box.has_value();
}

AffineReader::Number AffineReader::parameter(Value* value) {
  const std::size_t number = std::ranges::find(parameters_, value) - parameters_.begin();
  if (number == parameters_.size()) parameters_.push_back(value);
  return {Name{Family::parameter, number}, static_cast<double>(limit_of(value->type))};
}

// The value as a number; read as unsigned, it must also fit the signed type.
std::optional<AffineReader::Number> AffineReader::read(Value* value, const Set& points,
                                                       Reading reading) {
  return attempt([&]() -> std::optional<Number> {
    std::optional<Number> number = modular(value, points);
    if (!number || (reading == Reading::as_signed && !number->may_wrap)) return number;
    const auto limit =
        value->type == Type::i64 ? static_cast<std::int64_t>(max_magnitude) : limit_of(value->type);
    if (!require(number->quantity, points, reading == Reading::as_signed ? -limit : 0, limit - 1))
      return std::nullopt;
    return Number{number->quantity, std::min(number->magnitude, static_cast<double>(limit))};
  });
}

std::optional<AffineReader::Number> AffineReader::modular(Value* value, const Set& points) {
  if (!is_integer(value->type) || value->type == Type::i128) return std::nullopt;
  std::optional<Number> result = attempt([&]() -> std::optional<Number> {
    if (budget_ == 0) return std::nullopt;
    budget_--;
    std::optional<Number> number = expand(value, points);
    if (!number || number->magnitude >= max_magnitude) return std::nullopt;
    if (number->quantity.pieces() > 1) number->quantity = number->quantity.given(points);
    return number->quantity.pieces() > cost::max_affine_pieces ? std::nullopt : number;
  });
  if (result || varies(value) || value->is_constant()) return result;
  return parameter(value);
}

std::optional<AffineReader::Number> AffineReader::expand(Value* value, const Set& points) {
  if (value->is_constant())
    return Number{value->immediate, std::abs(static_cast<double>(value->immediate))};
  if (const auto count = count_depths_.find(value); count != count_depths_.end())
    return Number{Name{Family::counter, count->second}, static_cast<double>(limit_of(value->type))};
  if (!is_word(value->type)) return std::nullopt;
  const bool may_wrap = value->type == Type::i32 && !value->has(nsw);
  // Without overflow, the result is right if the operands are.
  const auto operand = [&](std::size_t i) { return modular(value->operand(i), points); };
  switch (value->op) {
    case Op::index:
      if (!varies(value)) return std::nullopt;
      return counters_.at({value->block()->last(), value->immediate}).index;
    case Op::sext: return read(value->operand(0), points, Reading::as_signed);
    case Op::zext:
      if (value->operand(0)->type != Type::i32) return std::nullopt;
      return read(value->operand(0), points, Reading::as_unsigned);
    case Op::trunc: {
      std::optional<Number> wide = varies(value) ? operand(0) : std::nullopt;
      if (wide) wide->may_wrap = true;
      return wide;
    }
    case Op::add:
    case Op::sub: {
      const std::optional<Number> a = operand(0);
      const std::optional<Number> b = a ? operand(1) : std::nullopt;
      if (!a || !b) return std::nullopt;
      return Number{value->op == Op::add ? a->quantity + b->quantity : a->quantity - b->quantity,
                    a->magnitude + b->magnitude, may_wrap || a->may_wrap || b->may_wrap};
    }
    case Op::bit_xor: {
      const auto a = value->operand(1)->is_constant(-1) ? operand(0) : std::nullopt;
      if (!a) return std::nullopt;
      return Number{Quantity(-1) - a->quantity, a->magnitude + 1, a->may_wrap};
    }
    case Op::mul:
    case Op::shl: {
      const std::int64_t factor = constant_factor(*value);
      const bool is_hash = may_wrap && std::abs(factor) > cost::max_wrapping_factor;
      const std::optional<Number> a = factor && !is_hash ? operand(0) : std::nullopt;
      if (!a) return std::nullopt;
      return Number{a->quantity * factor, a->magnitude * std::abs(static_cast<double>(factor)),
                    may_wrap || a->may_wrap};
    }
    case Op::sdiv:
    case Op::udiv:
    case Op::srem:
    case Op::urem:
    case Op::lshr:
    case Op::ashr:
    case Op::bit_and: return expand_division(value, points);
    case Op::smin:
    case Op::smax:
    case Op::umin:
    case Op::umax:
    case Op::select: return expand_choice(value, points);
    default: return std::nullopt;
  }
}

std::optional<AffineReader::Number> AffineReader::expand_division(Value* value, const Set& points) {
  const Op op = value->op;
  const std::int64_t divisor = constant_factor(*value);
  if (divisor <= 0) return std::nullopt;
  const bool is_unsigned = op == Op::udiv || op == Op::urem || op == Op::lshr;
  const bool is_remainder = op == Op::srem || op == Op::urem || op == Op::bit_and;
  if (!varies(value) && is_remainder) return std::nullopt;
  const std::optional<Number> a =
      op == Op::bit_and ? modular(value->operand(0), points)
                        : read(value->operand(0), points,
                               is_unsigned ? Reading::as_unsigned : Reading::as_signed);
  if (!a) return std::nullopt;
  const Quantity quotient = op == Op::sdiv || op == Op::srem
                                ? a->quantity.divided_toward_zero(divisor)
                                : a->quantity.divided_down(divisor);
  return Number{is_remainder ? a->quantity - quotient * divisor : quotient, a->magnitude};
}

std::optional<AffineReader::Number> AffineReader::expand_choice(Value* value, const Set& points) {
  if (value->op == Op::select) {
    const Domain yes = restrict_to(value->operand(0), true, {points});
    if (!yes.is_exact) return std::nullopt;
    const Set no = points - yes.points;
    const std::optional<Number> a = modular(value->operand(1), yes.points);
    const std::optional<Number> b = modular(value->operand(2), no);
    if (!a || !b) return std::nullopt;
    return Number{Quantity::choice(yes.points, a->quantity, no, b->quantity),
                  std::max(a->magnitude, b->magnitude), a->may_wrap || b->may_wrap};
  }
  const Reading reading =
      value->op == Op::smin || value->op == Op::smax ? Reading::as_signed : Reading::as_unsigned;
  const std::optional<Number> a = read(value->operand(0), points, reading);
  const std::optional<Number> b = read(value->operand(1), points, reading);
  if (!a || !b) return std::nullopt;
  const bool is_minimum = value->op == Op::smin || value->op == Op::umin;
  return Number{is_minimum ? a->quantity.min(b->quantity) : a->quantity.max(b->quantity),
                std::max(a->magnitude, b->magnitude)};
}

std::optional<Set> AffineReader::comparison(const Value& value, const Set& points) {
  if (value.op < Op::eq || value.op > Op::ule || !is_word(value.operand(0)->type))
    return std::nullopt;
  // Fortran's `modulo` asks in this way whether two signs differ.
  if (const Value* both = value.operand(0);
      value.op == Op::slt && both->op == Op::bit_xor && value.operand(1)->is_constant(0)) {
    const std::optional<Number> a = read(both->operand(0), points, Reading::as_signed);
    const std::optional<Number> b = read(both->operand(1), points, Reading::as_signed);
    if (!a || !b) return std::nullopt;
    return ((a->quantity < 0) - (b->quantity < 0)) | ((b->quantity < 0) - (a->quantity < 0));
  }
  const std::optional<Number> left = read(value.operand(0), points, Reading::as_signed);
  const std::optional<Number> right =
      left ? read(value.operand(1), points, Reading::as_signed) : std::nullopt;
  if (!left || !right) return std::nullopt;
  const Quantity& a = left->quantity;
  const Quantity& b = right->quantity;
  if (value.op == Op::eq) return a.equals(b);
  if (value.op == Op::ne) return (a < b) | (b < a);
  const Set in_order = value.op == Op::slt || value.op == Op::ult ? a < b : a <= b;
  if (value.op == Op::slt || value.op == Op::sle) return in_order;
  // GCC tests a range with one unsigned comparison, in which a negative number is a large one.
  const Set is_natural = Quantity(0) <= a;
  return (is_natural & in_order) | ((b < 0) & (is_natural | in_order));
}

Domain AffineReader::restrict_to(Value* condition, bool value, const Domain& domain) {
  const Op op = condition->op;
  if (condition->is_constant())
    return (condition->immediate != 0) == value ? domain : Domain{Set::nothing()};
  if (budget_ == 0) return {domain.points, false};
  budget_--;
  if (op == Op::bit_xor && condition->operand(1)->is_constant(-1))
    return restrict_to(condition->operand(0), !value, domain);
  Domain result{domain.points, false};
  if (op == Op::bit_and || op == Op::bit_or) {
    const Domain first = restrict_to(condition->operand(0), value, domain);
    if ((op == Op::bit_and) == value) return restrict_to(condition->operand(1), value, first);
    const Domain second = restrict_to(condition->operand(1), value, domain);
    result = {first.points | second.points, first.is_exact && second.is_exact};
  } else if (const auto holds = attempt([&] { return comparison(*condition, domain.points); })) {
    result = {value ? domain.points & *holds : domain.points - *holds, domain.is_exact};
  }
  return result.points.pieces() > cost::max_affine_pieces ? Domain{domain.points, false} : result;
}

Domain AffineReader::where(Value* condition, bool value, const Domain& domain) {
  budget_ = cost::max_affine_steps;
  return restrict_to(condition, value, domain);
}

Domain AffineReader::enter(const Value& loop, std::size_t dimension, std::size_t depth,
                           const Domain& outside) {
  budget_ = cost::max_affine_steps;
  const auto [start, step, trips] = dimensions_of(loop)[dimension];
  const std::optional<Number> count = read(trips, outside.points, Reading::as_unsigned);
  const std::optional<Number> first = read(start, outside.points, Reading::as_signed);
  const bool has_unit_step = step->is_constant(1) || step->is_constant(-1);
  const Quantity counter(Name{Family::counter, depth});
  Counter& record = counters_[{&loop, dimension}] = {depth, !first || !has_unit_step, {}};

  const Quantity done = record.is_count ? counter : counter - first->quantity * step->immediate;
  if (first && step->is_constant()) {
    const auto is_signed_index = [&](const Value* value) {
      return value->op == Op::index && std::cmp_equal(value->immediate, dimension) &&
             value->has(nsw);
    };
    bool may_wrap = start->type == Type::i32;
    for (const Value* value : *loop.block()) may_wrap &= !is_signed_index(value);
    const double reach = (count ? count->magnitude : parameter_limit) *
                         std::abs(static_cast<double>(step->immediate));
    record.index = {
        record.is_count ? first->quantity + counter * step->immediate : counter * step->immediate,
        may_wrap || start->type == Type::i64 ? first->magnitude + reach : 0x1p31, may_wrap};
  } else {
    record.count = loop.block()->function.create(Op::undefined, Type::i64);
    count_depths_[record.count] = depth;
  }
  const Set started = outside.points & (Quantity(0) <= done);
  if (!count) return {started, false};
  return {started & (done < count->quantity), outside.is_exact};
}

std::optional<AffineReader::Sum> AffineReader::widened(Value* value, const Set& points,
                                                       Reading reading) {
  std::optional<Sum> sum = sum_of(value, points);
  if (!sum || (reading == Reading::as_signed && !sum->may_wrap)) return sum;
  if (value->type != Type::i32 || (!varies(value) && sum->polynomial == Polynomial::atom(value)))
    return std::nullopt;
  const bool fits = reading == Reading::as_signed
                        ? require(sum->polynomial, points, INT32_MIN, INT32_MAX)
                        : require(sum->polynomial, points, 0, UINT32_MAX);
  return fits ? std::optional(Sum{sum->polynomial}) : std::nullopt;
}

std::optional<AffineReader::Sum> AffineReader::expand_sum(Value* value, const Set& points) {
  if (value->is_constant()) return Sum{Polynomial(value->immediate)};
  if (!is_word(value->type) || budget_ == 0) return std::nullopt;
  budget_--;
  const bool is_narrow = value->type == Type::i32;
  const auto join = [&](Value* left, Value* right, auto operation) -> std::optional<Sum> {
    const std::optional<Sum> a = sum_of(left, points);
    const std::optional<Sum> b = a ? sum_of(right, points) : std::nullopt;
    if (!a || !b) return std::nullopt;
    return Sum{operation(a->polynomial, b->polynomial),
               is_narrow && (!value->has(nsw) || a->may_wrap || b->may_wrap)};
  };
  const auto operands = [&](auto operation) {
    return join(value->operand(0), value->operand(1), operation);
  };
  switch (value->op) {
    case Op::add: return operands(std::plus());
    case Op::sub: return operands(std::minus());
    case Op::mul:
    case Op::shl: {
      const std::int64_t factor = constant_factor(*value);
      if (is_narrow && !value->has(nsw) && std::abs(factor) > cost::max_wrapping_factor)
        return std::nullopt;
      if (value->op == Op::mul) return operands(std::multiplies());
      if (!factor) return std::nullopt;
      return join(value->operand(0), value->block()->function.constant(Type::i64, factor),
                  std::multiplies());
    }
    case Op::sext: return widened(value->operand(0), points, Reading::as_signed);
    case Op::zext: return widened(value->operand(0), points, Reading::as_unsigned);
    case Op::trunc: {
      std::optional<Sum> wide = varies(value) ? sum_of(value->operand(0), points) : std::nullopt;
      if (wide) wide->may_wrap = true;
      return wide;
    }
    case Op::index: {
      if (!varies(value)) return std::nullopt;
      const Value& loop = *value->block()->last();
      const Counter& counter = counters_.at({&loop, value->immediate});
      if (counter.index) return Sum{Polynomial::atom(value), counter.index->may_wrap};
      const Dimension dimension = dimensions_of(loop)[value->immediate];
      return join(dimension.start, dimension.step, [&](const auto& start, const auto& step) {
        return start + step * Polynomial::atom(counter.count);
      });
    }
    default: return std::nullopt;
  }
}

std::optional<AffineReader::Sum> AffineReader::sum_of(Value* value, const Set& points) {
  const auto is_linear = [&](const auto& term) {
    return term.first.size() <= cost::max_array_rank &&
           std::ranges::count_if(term.first, [&](const Value* atom) { return varies(atom); }) <= 1;
  };
  std::optional<Sum> result = attempt([&]() -> std::optional<Sum> {
    std::optional<Sum> sum = expand_sum(value, points);
    const bool is_fit = sum && sum->polynomial.terms().size() <= cost::max_subscript_terms &&
                        std::ranges::all_of(sum->polynomial.terms(), is_linear);
    return is_fit ? sum : std::nullopt;
  });
  if (result) return result;
  if (value->type == Type::i128) return std::nullopt;
  if (!varies(value)) return Sum{Polynomial::atom(value)};
  const std::optional<Number> number = modular(value, points);
  if (!number) return std::nullopt;
  return Sum{Polynomial::atom(value), number->may_wrap};
}

std::optional<Polynomial> AffineReader::offset_of(Value* pointer, const Set& points) {
  budget_ = cost::max_affine_steps;
  return attempt([&]() -> std::optional<Polynomial> {
    Polynomial total;
    for (; pointer->op == Op::offset; pointer = pointer->operand(0)) {
      const std::optional<Sum> sum = sum_of(pointer->operand(1), points);
      if (!sum) return std::nullopt;
      total = total + sum->polynomial;
    }
    return total;
  });
}

// A varying atom stands for its unwrapped value, as it did when the sum was made.
std::optional<Quantity> AffineReader::quantity_of(const Polynomial& sum, const Set& points) {
  const unsigned outer_budget = budget_;
  Quantity total(sum.constant_term());
  double magnitude = std::abs(static_cast<double>(sum.constant_term()));
  for (const auto& [monomial, coefficient] : sum.terms()) {
    if (monomial.empty()) continue;
    budget_ = cost::max_affine_steps;
    Value* atom = monomial.front();
    const std::optional<Number> number =
        varies(atom) ? modular(atom, points) : read(atom, points, Reading::as_signed);
    budget_ = outer_budget;
    if (!number) return std::nullopt;
    total = total + number->quantity * coefficient;
    magnitude += number->magnitude * std::abs(static_cast<double>(coefficient));
  }
  if (magnitude >= max_magnitude || total.pieces() > cost::max_affine_pieces) return std::nullopt;
  return total;
}

// The points in which `result` is a value that a remainder or a mask may have.
std::optional<Set> AffineReader::remainders_of(const Value& value, const Quantity& result,
                                               const Set& points) {
  budget_ = cost::max_affine_steps;
  const bool is_mask = value.op == Op::bit_and;
  Value* divisor = value.operand(!is_mask || varies(value.operand(0)));
  const std::int64_t greatest = limit_of(value.type) - 1;
  const auto bound = varies(divisor) ? std::nullopt : read(divisor, points, Reading::as_signed);
  if (!bound || !require(bound->quantity, points, is_mask ? 0 : 1, greatest)) return std::nullopt;
  const Quantity end = bound->quantity + is_mask;
  const Set natural = (Quantity(0) <= result) & (result < end);
  if (value.op != Op::srem) return points & natural;
  if (const std::optional<Number> dividend = read(value.operand(0), points, Reading::as_signed))
    return points &
           (natural | ((dividend->quantity <= result) & (end * -1 < result) & (result < 0)));
  const std::optional<Sum> dividend = sum_of(value.operand(0), points);
  if (!dividend || !require(dividend->polynomial, points, 0, greatest)) return std::nullopt;
  return points & natural;
}

// Makes each remainder that is not affine a further counter, which runs over its possible values.
void AffineReader::free_remainders(Value* value, Set& points, std::set<const Value*>& seen) {
  if (!varies(value) || !value->is(OpInfo::pure) || value->is_phi() ||
      seen.size() > cost::max_affine_steps || !seen.insert(value).second)
    return;
  for (Value* operand : value->operands()) free_remainders(operand, points, seen);
  const Op op = value->op;
  if (!is_word(value->type) || (op != Op::srem && op != Op::urem && op != Op::bit_and)) return;
  budget_ = cost::max_affine_steps;
  if (modular(value, points)) return;
  const Name name{Family::counter, counters_.size() + count_depths_.size()};
  if (const auto values = attempt([&] { return remainders_of(*value, name, points); })) {
    points = *values;
    count_depths_[value] = name.number;
  }
}

std::optional<Box> AffineReader::reach_of(const Value& access, Set points) {
  std::set<const Value*> seen;
  std::optional<Box> result = attempt([&]() -> std::optional<Box> {
    free_remainders(access.operand(0), points, seen);
    const std::optional<Polynomial> offset = offset_of(access.operand(0), points);
    if (!offset) return std::nullopt;
    Polynomial fixed = *offset;
    std::vector<Polynomial> factors;
    for (Value* atom : offset->atoms()) {
      if (!varies(atom)) continue;
      const std::optional<Quantity> quantity = quantity_of(Polynomial::atom(atom), points);
      if (!quantity) return std::nullopt;
      points &= quantity->equals(Name{Family::element, factors.size()});
      factors.push_back(offset->coefficient_of(atom));
      fixed = fixed - factors.back() * Polynomial::atom(atom);
    }
    std::optional<Box> box = box_around(points, factors);
    if (!box) return std::nullopt;
    box->sides.push_back({fixed, 1, 1});
    box->sides.push_back({Polynomial(1), 0, analysis::bytes_accessed(access) - 1});
    return box;
  });
  for (const Value* value : seen) count_depths_.erase(value);
  return result;
}

}  // namespace gangway::polyhedral
