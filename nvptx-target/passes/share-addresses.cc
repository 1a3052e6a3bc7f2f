// SPDX-License-Identifier: GPL-3.0-or-later
// ptxas does not look through sign extensions, so left alone it computes `a[i - 1]`, `a[i]` and
// `a[i + 1]` three times over, and with 64-bit strides each costs several multiplications.
#include <algorithm>

#include "nvptx-target/analysis/aliasing.h"
#include "nvptx-target/analysis/dominators.h"
#include "nvptx-target/cost-model.h"
#include "nvptx-target/ir/edit.h"
#include "nvptx-target/passes/passes.h"

namespace gangway::passes {
namespace {

using namespace ir;
using analysis::Polynomial;

struct Leader {
  Value* access;
  Polynomial offset;
  // An access that does not happen may have an address whose 32-bit arithmetic overflowed.
  bool is_exact;
};

// An atom that all threads share and no loop changes, so that a product of them costs nothing.
bool is_launch_constant(const Value* atom, unsigned depth = 0) {
  const auto is_too = [&](const Value* operand) { return is_launch_constant(operand, depth + 1); };
  if (!atom->block()) return true;
  return depth < cost::max_searched_depth && atom->op != Op::special &&
         (atom->is(OpInfo::pure) ||
          (atom->op == Op::load && atom->block() == atom->block()->function.entry())) &&
         std::ranges::all_of(atom->operands(), is_too);
}

Polynomial varying_part(const Polynomial& offset) {
  Polynomial result;
  for (const auto& [monomial, coefficient] : offset.terms())
    if (!std::ranges::all_of(monomial, [](const Value* atom) { return is_launch_constant(atom); }))
      result.add(monomial, coefficient);
  return result;
}

}  // namespace

void share_addresses(Function& function) {
  const analysis::Dominators dominators(function);
  analysis::Polynomials polynomials;
  std::map<std::pair<unsigned, Polynomial>, std::vector<Leader>> families;
  for (const Block* block : dominators.order())
    for (Value* access : *block) {
      if (!analysis::is_access(*access)) continue;
      const auto [base, offset] = polynomials.address(access->operand(0));
      const Polynomial varying = varying_part(offset);
      if (varying.terms().empty()) continue;
      std::vector<Leader>& family = families[{base->id, varying}];
      Leader* best = nullptr;
      std::size_t best_terms = cost::max_address_difference_terms + 1;
      for (Leader& leader : family) {
        const std::size_t terms = (offset - leader.offset).without_constant().terms().size();
        if (terms < best_terms && dominators.dominates(leader.access->block(), block)) {
          best = &leader;
          best_terms = terms;
        }
      }
      if (best && !best->is_exact && predicate_of(*best->access) != predicate_of(*access)) {
        Builder builder(best->access);
        best->access->set_operand(0, builder.offset(base, best->offset.build(builder)));
        best->is_exact = true;
      }
      if (best) {
        Builder builder(access);
        access->set_operand(
            0, builder.offset(best->access->operand(0), (offset - best->offset).build(builder)));
      }
      if (best_terms == 0) continue;
      if (family.size() == cost::max_compared_accesses) family.erase(family.begin());
      family.push_back({access, offset, best ? best->is_exact : !predicate_of(*access)});
    }
  simplify(function);
}

}  // namespace gangway::passes
