// SPDX-License-Identifier: GPL-3.0-or-later
// Delinearisation: an offset is divided by the strides that its counters have, largest first, and
// the quotients are the subscripts.  Any such split adds up to the right address, so a bad guess is
// not wrong: the guard finds that two elements may coincide, and the original code runs.
#include <algorithm>
#include <numeric>

#include "nvptx-target/polyhedral/model.h"
#include "nvptx-target/polyhedral/tuning.h"

namespace gangway::polyhedral {
namespace {

using analysis::Polynomial;
using ir::Value;
using Monomial = Polynomial::Monomial;

struct Reference {
  Access* access;
  Polynomial rest;  // what no dimension has taken yet
  std::vector<Polynomial> subscripts = {};
};

std::int64_t content(const Polynomial& sum, std::int64_t divisor = 0) {
  for (const auto& [monomial, coefficient] : sum.terms()) divisor = std::gcd(divisor, coefficient);
  return divisor;
}

Polynomial divided(const Polynomial& sum, std::int64_t divisor) {
  Polynomial result;
  for (const auto& [monomial, coefficient] : sum.terms())
    result.add(monomial, coefficient / divisor);
  return result;
}

std::int64_t floor_quotient(std::int64_t a, std::int64_t b) { return a / b - (a % b < 0); }
std::int64_t nearest_quotient(std::int64_t a, std::int64_t b) {
  return floor_quotient(a + b / 2, b);
}

const Polynomial::Terms::value_type& leading_term(const Polynomial& sum) {
  return *std::ranges::max_element(sum.terms(), {},
                                   [](const auto& term) { return term.first.size(); });
}

// The affine part of sum / stride.
Polynomial quotient_of(const Polynomial& sum, const Polynomial& stride) {
  const auto& [lead, scale] = leading_term(stride);
  Polynomial quotient;
  for (const auto& [monomial, coefficient] : sum.terms()) {
    Monomial others;
    std::ranges::set_difference(monomial, lead, std::back_inserter(others), {}, &Value::id,
                                &Value::id);
    if (others.size() <= 1 && others.size() + lead.size() == monomial.size() &&
        coefficient % scale == 0)
      quotient.add(others, coefficient / scale);
  }
  return quotient;
}

// The accesses of one base.
class Delinearizer {
 public:
  Delinearizer(Model& model, Value* base, const std::vector<Access*>& accesses)
      : model_(model), base_(base), accesses_(accesses) {
    for (Access* access : accesses)
      if (access->offset) references_.push_back({access, *access->offset});
  }

  void run() {
    take_common_terms();
    while (strides_.size() < cost::max_array_rank && split_by_parametric_stride()) {
    }
    // Rows that only a product of parameters tells apart are arrays of their own.
    std::map<Polynomial, std::vector<Reference>> groups;
    std::vector<Polynomial> order;
    for (Reference& reference : references_) {
      Polynomial products;
      for (const auto& [monomial, coefficient] : reference.rest.terms())
        if (monomial.size() > 1) products.add(monomial, coefficient);
      if (has_varying_atom(products)) {
        reference.access->offset.reset();
        continue;
      }
      reference.rest = reference.rest - products;
      if (!groups.contains(products)) order.push_back(products);
      groups[products].push_back(reference);
    }
    const std::vector<Polynomial> outer_strides = strides_;
    for (const Polynomial& products : order) {
      references_ = groups[products];
      strides_ = outer_strides;
      finish_array(origin_ + products);
    }
    Array* unknown = nullptr;
    for (Access* access : accesses_) {
      if (access->offset) continue;
      if (!unknown) unknown = &add_array();
      unknown->is_bounded = false;
      join(*unknown, *access);
    }
  }

 private:
  [[nodiscard]] bool varies(const Value* atom) const { return model_.reader.varies(atom); }

  [[nodiscard]] bool has_varying_atom(const Polynomial& sum) const {
    return std::ranges::any_of(sum.atoms(), [&](const Value* atom) { return varies(atom); });
  }

  void take_common_terms() {
    if (references_.empty()) return;
    for (const auto& [monomial, coefficient] : references_.front().rest.terms()) {
      Polynomial term;
      term.add(monomial, coefficient);
      const auto has_it = [&](const Reference& reference) {
        return std::ranges::count(reference.rest.terms(), *term.terms().begin()) != 0;
      };
      if (!monomial.empty() && !has_varying_atom(term) && std::ranges::all_of(references_, has_it))
        origin_ = origin_ + term;
    }
    for (Reference& reference : references_) reference.rest = reference.rest - origin_;
  }

  void add_dimension(const Polynomial& stride,
                     const std::function<Polynomial(const Polynomial&)>& divide) {
    strides_.push_back(stride);
    for (Reference& reference : references_) {
      reference.subscripts.push_back(divide(reference.rest));
      reference.rest = reference.rest - reference.subscripts.back() * stride;
    }
  }

  // A diagonal's stride is a sum of others, so the one with the fewest terms is preferred.
  bool split_by_parametric_stride() {
    const auto merit = [](const Polynomial& stride) {
      return std::pair(leading_term(stride).first.size(), -std::ssize(stride.terms()));
    };
    std::optional<Polynomial> best;
    for (const Reference& reference : references_)
      for (const Value* atom : reference.rest.atoms()) {
        const Polynomial stride = reference.rest.coefficient_of(atom);
        if (varies(atom) && !stride.as_constant() && (!best || merit(stride) > merit(*best)))
          best = stride;
      }
    if (!best) return false;
    const Polynomial stride =
        divided(*best, leading_term(*best).second < 0 ? -content(*best) : content(*best));
    add_dimension(stride, [&](const Polynomial& rest) { return quotient_of(rest, stride); });
    return true;
  }

  bool split_by_constant_stride() {
    std::map<std::int64_t, unsigned> votes;
    for (const Reference& reference : references_) {
      std::int64_t smallest = INT64_MAX;
      for (const auto& [monomial, coefficient] : reference.rest.terms())
        if (!monomial.empty() && varies(monomial.front()))
          smallest = std::min(smallest, std::abs(coefficient));
      for (const auto& [monomial, coefficient] : reference.rest.terms())
        if (!monomial.empty() && std::abs(coefficient) / cost::least_row_length >= smallest)
          votes[std::abs(coefficient)]++;
    }
    if (votes.empty()) return false;
    const auto near_largest = votes.upper_bound(votes.rbegin()->first / 2);
    const std::int64_t stride =
        std::max_element(near_largest, votes.end(), [](const auto& a, const auto& b) {
          return a.second < b.second;
        })->first;
    add_dimension(Polynomial(stride), [&](const Polynomial& rest) {
      Polynomial quotient;
      for (const auto& [monomial, coefficient] : rest.terms())
        if (!monomial.empty()) quotient.add(monomial, nearest_quotient(coefficient, stride));
      return quotient;
    });
    place_constants(stride);
    return true;
  }

  [[nodiscard]] std::optional<Set> values_of(const Polynomial& sum, const Access& access) const {
    const std::optional<Quantity> quantity = model_.reader.quantity_of(sum, access.domain.points);
    if (!quantity) return std::nullopt;
    return access.domain.points & quantity->equals(Name{Family::element, 0});
  }

  // Moves whole rows out of each constant term, so that the rest starts inside the first row.
  void place_constants(std::int64_t stride) {
    for (Reference& reference : references_) {
      const std::optional<Set> values = values_of(reference.rest, *reference.access);
      std::optional<std::int64_t> known;
      if (values) known = values->least({Family::element, 0});
      if (values && !known) known = values->greatest({Family::element, 0});
      const Polynomial rows(known ? floor_quotient(*known, stride)
                                  : nearest_quotient(reference.rest.constant_term(), stride));
      reference.subscripts.back() = reference.subscripts.back() + rows;
      reference.rest = reference.rest - rows * Polynomial(stride);
    }
  }

  // Division reads a[i][n - 1] as a[i + 1][-1].
  void wrap_negative_subscripts(std::size_t inner) {
    const Polynomial length = quotient_of(strides_[inner - 1], strides_[inner]);
    if (strides_[inner - 1].as_constant() || length * strides_[inner] != strides_[inner - 1])
      return;
    for (Reference& reference : references_) {
      Polynomial& row = reference.subscripts[inner - 1];
      if (row.constant_term() <= 0) continue;
      const auto values = values_of(reference.subscripts[inner], *reference.access);
      if (!values || values->greatest({Family::element, 0}).value_or(0) >= 0) continue;
      // Subscripts are still multiples of the element's size.
      const Polynomial one(content(row));
      row = row - one;
      reference.subscripts[inner] = reference.subscripts[inner] + length * one;
    }
  }

  void reduce_dimension(std::size_t dimension) {
    std::int64_t unit = 0;
    for (const Reference& reference : references_) {
      unit = content(reference.subscripts[dimension], unit);
      if (dimension + 1 == strides_.size())
        unit = std::gcd(unit, analysis::bytes_accessed(*reference.access->instruction));
    }
    if (unit == 0) return;
    strides_[dimension] = strides_[dimension] * Polynomial(unit);
    for (Reference& reference : references_)
      reference.subscripts[dimension] = divided(reference.subscripts[dimension], unit);
  }

  std::optional<Set> elements_of(const Reference& reference) {
    Set elements = reference.access->domain.points;
    for (std::size_t d = 0; d < strides_.size(); d++) {
      const auto first =
          model_.reader.quantity_of(reference.subscripts[d], reference.access->domain.points);
      if (!first) return std::nullopt;
      const Quantity element(Name{Family::element, d});
      const std::int64_t count = d + 1 < strides_.size()
                                     ? 1
                                     : analysis::bytes_accessed(*reference.access->instruction) /
                                           strides_[d].constant_term();
      elements &=
          count == 1 ? element.equals(*first) : (*first <= element) & (element < *first + count);
    }
    return elements;
  }

  void finish_array(const Polynomial& origin) {
    while (strides_.size() < cost::max_array_rank && split_by_constant_stride()) {
    }
    add_dimension(Polynomial(1), [](const Polynomial& rest) { return rest; });
    for (std::size_t d = strides_.size() - 1; d > 0; d--) wrap_negative_subscripts(d);
    for (std::size_t d = 0; d < strides_.size(); d++) reduce_dimension(d);

    // One box for each loop: a box around them all would have a piece for each that may be empty.
    std::vector<std::vector<Access*>> by_loop;
    for (const Reference& reference : references_) {
      Access* access = reference.access;
      const std::optional<Set> elements = elements_of(reference);
      if (!elements) {
        access->offset.reset();
        continue;
      }
      access->elements = *elements;
      if (by_loop.empty() || by_loop.back().front()->loop != access->loop) by_loop.emplace_back();
      by_loop.back().push_back(access);
    }
    Array* array = nullptr;
    for (const std::vector<Access*>& accesses : by_loop) {
      Set touched = Set::nothing();
      for (const Access* access : accesses) touched |= access->elements.without(Family::counter);
      std::optional<Box> box = box_around(touched, strides_);
      // Only a box can show that different subscripts are different elements.
      if (!box && strides_.size() > 1) {
        for (Access* access : accesses) access->offset.reset();
        continue;
      }
      if (!array) array = &add_array();
      array->origin = origin;
      array->strides = strides_;
      array->is_bounded &= box.has_value();
      if (box) array->boxes.push_back(std::move(*box));
      for (Access* access : accesses) join(*array, *access);
    }
  }

  Array& add_array() {
    const std::string number = std::to_string(model_.arrays.size());
    return model_.arrays.emplace_back(Array{"A" + number, base_});
  }

  static void join(Array& array, Access& access) {
    access.array = &array;
    array.accesses.push_back(&access);
    array.is_written |= access.writes();
  }

  Model& model_;
  Value* base_;
  const std::vector<Access*>& accesses_;
  std::vector<Reference> references_;
  Polynomial origin_;
  std::vector<Polynomial> strides_;
};

}  // namespace

void find_arrays(Model& model) {
  std::vector<Value*> bases;
  std::map<const Value*, std::vector<Access*>> by_base;
  for (Access& access : model.accesses) {
    if (!by_base.contains(access.base)) bases.push_back(access.base);
    by_base[access.base].push_back(&access);
  }
  for (Value* base : bases) Delinearizer(model, base, by_base[base]).run();
}

}  // namespace gangway::polyhedral
