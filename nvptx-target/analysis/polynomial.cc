// SPDX-License-Identifier: GPL-3.0-or-later
#include "nvptx-target/analysis/polynomial.h"

#include <algorithm>

namespace gangway::analysis {

using ir::Op;
using ir::Value;

namespace {

// Subscripts stay well below these; anything larger is an atom, to bound the cost.
constexpr std::size_t max_terms = 32;
constexpr std::size_t max_degree = 6;

std::uint64_t wrapping(std::int64_t n) { return static_cast<std::uint64_t>(n); }

}  // namespace

bool Polynomial::ById::operator()(const Monomial& a, const Monomial& b) const {
  return std::ranges::lexicographical_compare(a, b, {}, &Value::id, &Value::id);
}

Polynomial Polynomial::atom(Value* value) {
  Polynomial result;
  result.add({value}, 1);
  return result;
}

void Polynomial::add(const Monomial& monomial, std::int64_t coefficient) {
  const auto term = terms_.try_emplace(monomial).first;
  term->second = static_cast<std::int64_t>(wrapping(term->second) + wrapping(coefficient));
  if (term->second == 0) terms_.erase(term);
}

Polynomial Polynomial::operator+(const Polynomial& other) const {
  Polynomial sum = *this;
  for (const auto& [monomial, coefficient] : other.terms_) sum.add(monomial, coefficient);
  return sum;
}

Polynomial Polynomial::operator-(const Polynomial& other) const {
  Polynomial difference = *this;
  for (const auto& [monomial, coefficient] : other.terms_)
    difference.add(monomial, static_cast<std::int64_t>(0 - wrapping(coefficient)));
  return difference;
}

Polynomial Polynomial::operator*(const Polynomial& other) const {
  Polynomial product;
  for (const auto& [a, m] : terms_)
    for (const auto& [b, n] : other.terms_) {
      Monomial both;
      std::ranges::merge(a, b, std::back_inserter(both), {}, &Value::id, &Value::id);
      product.add(both, static_cast<std::int64_t>(wrapping(m) * wrapping(n)));
    }
  return product;
}

bool Polynomial::operator<(const Polynomial& other) const {
  return std::ranges::lexicographical_compare(
      terms_, other.terms_, [](const auto& a, const auto& b) {
        return a.first == b.first ? a.second < b.second : ById()(a.first, b.first);
      });
}

std::int64_t Polynomial::constant_term() const {
  const auto term = terms_.find({});
  return term == terms_.end() ? 0 : term->second;
}

Polynomial Polynomial::without_constant() const {
  Polynomial result = *this;
  result.terms_.erase(Monomial{});
  return result;
}

std::optional<std::int64_t> Polynomial::as_constant() const {
  if (terms_.size() > terms_.count({})) return std::nullopt;
  return constant_term();
}

Polynomial Polynomial::coefficient_of(const Value* atom) const {
  Polynomial result;
  for (const auto& [monomial, coefficient] : terms_) {
    Monomial rest = monomial;
    const auto found = std::ranges::find(rest, atom);
    if (found == rest.end()) continue;
    rest.erase(found);
    result.add(rest, coefficient);
  }
  return result;
}

std::vector<Value*> Polynomial::atoms() const {
  std::vector<Value*> result;
  for (const auto& [monomial, coefficient] : terms_)
    for (Value* atom : monomial)
      if (std::ranges::find(result, atom) == result.end()) result.push_back(atom);
  return result;
}

Value* Polynomial::build(ir::Builder& builder) const {
  Value* sum = builder.i64(0);
  for (const auto& [monomial, coefficient] : terms_) {
    if (monomial.empty()) continue;
    Value* product = builder.i64(1);
    for (Value* atom : monomial)
      product = builder.binary(Op::mul, product, builder.resize(atom, ir::Type::i64, true));
    sum = builder.binary(Op::add, sum, builder.binary_constant(Op::mul, product, coefficient));
  }
  return builder.binary_constant(Op::add, sum, constant_term());
}

std::optional<Polynomial> Polynomials::expand(Value* value) {
  if (value->type == ir::Type::i128) return std::nullopt;
  if (value->is_constant()) return Polynomial(value->immediate);
  if (value->op == Op::sext) return of(value->operand(0));
  const bool is_estimate = wrapping_ == Wrapping::ignored;
  if (is_estimate && (value->op == Op::zext || value->op == Op::trunc))
    return of(value->operand(0));
  if (!is_estimate && value->type != ir::Type::i64 && !value->has(ir::nsw)) return std::nullopt;
  switch (value->op) {
    case Op::add: return of(value->operand(0)) + of(value->operand(1));
    case Op::sub: return of(value->operand(0)) - of(value->operand(1));
    case Op::mul: return of(value->operand(0)) * of(value->operand(1));
    case Op::shl:
      if (!value->operand(1)->is_constant()) return std::nullopt;
      return of(value->operand(0)) *
             Polynomial(std::int64_t{1} << (value->operand(1)->immediate & 63));
    default: return std::nullopt;
  }
}

const Polynomial& Polynomials::of(Value* integer) {
  if (const auto found = known_.find(integer); found != known_.end()) return found->second;
  std::optional<Polynomial> result = expand(integer);
  const auto is_steep = [](const auto& term) { return term.first.size() > max_degree; };
  if (!result || result->terms().size() > max_terms ||
      std::ranges::any_of(result->terms(), is_steep))
    result = Polynomial::atom(integer);
  return known_[integer] = std::move(*result);
}

Address Polynomials::address(Value* pointer) {
  Address result{pointer, {}};
  for (; result.base->op == Op::offset; result.base = result.base->operand(0))
    result.offset = result.offset + of(result.base->operand(1));
  return result;
}

}  // namespace gangway::analysis
