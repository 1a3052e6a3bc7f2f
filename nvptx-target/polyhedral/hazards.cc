// SPDX-License-Identifier: GPL-3.0-or-later
// Loops that a directive gives to lanes, but whose iterations can be seen to depend on each other.
// OpenMP's `simd` keeps the dependences that vector instructions would, and lanes do not move in
// step; and a program may forget to make private a scalar that a routine sets.
#include <algorithm>
#include <set>

#include "nvptx-target/analysis/loop-traffic.h"
#include "nvptx-target/cost-model.h"
#include "nvptx-target/ir/edit.h"
#include "nvptx-target/passes/loop-body.h"
#include "nvptx-target/passes/passes.h"
#include "nvptx-target/polyhedral/editing.h"
#include "nvptx-target/polyhedral/polyhedral.h"

namespace gangway::polyhedral {
namespace {

using namespace ir;
using analysis::Loop;
using analysis::Polynomial;
using Access = analysis::LoopTraffic::Access;

constexpr std::int64_t largest_scalar_bytes = 16;

const Value* scalar_that_callee_sets(const Loop& loop, const analysis::Loops& loops,
                                     const Module& module) {
  for (const Value* call : loop.instructions()) {
    const Function* callee = module.callee(*call);
    if (!callee) continue;
    for (Value* parameter : callee->parameters) {
      const Value* slot = call->operand(parameter->immediate + 1);
      if (slot->op == Op::alloca && slot->immediate <= largest_scalar_bytes &&
          !loop.encloses(analysis::owner_of(*slot, loops)) &&
          std::ranges::any_of(parameter->users(), [&](const Value* user) {
            return user->op == Op::store && analysis::is_plain(*user) &&
                   user->operand(0) == parameter;
          }))
        return slot;
    }
  }
  return nullptr;
}

// Whether the distance is made of the pitches of an array's rows, as in `a[(j + 1) * n + i]`.
bool is_whole_rows(const Polynomial& distance, const Polynomial& offset) {
  const auto is_pitch = [&](const auto& term) {
    const Polynomial::Monomial& factors = term.first;
    return factors.size() > 1 || !offset.coefficient_of(factors[0]).as_constant();
  };
  const Polynomial variable = distance.without_constant();
  return !variable.terms().empty() && std::ranges::all_of(variable.terms(), is_pitch);
}

// The distances and strides of the pairs of accesses that may meet in different iterations.
std::set<std::pair<Polynomial, Polynomial>> find_distances(const Loop& loop,
                                                           const analysis::Loops& loops) {
  const analysis::LoopTraffic traffic(loop, loops);
  const auto is_invariant = [&](const Polynomial& value) {
    return std::ranges::none_of(value.atoms(),
                                [&](const Value* atom) { return loops.contains(loop, atom); });
  };
  std::map<std::pair<unsigned, Polynomial>, std::vector<const Access*>> arrays;
  for (const Access& access : traffic.accesses()) {
    const std::optional<Polynomial>& stride = access.strides.back();
    if (stride && !stride->terms().empty() && is_invariant(*stride))
      arrays[{access.address.base->id, *stride}].push_back(&access);
  }
  std::set<std::pair<Polynomial, Polynomial>> distances;
  for (const auto& [array, accesses] : arrays) {
    if (accesses.size() > cost::max_compared_accesses) continue;
    const std::optional<std::int64_t> step = array.second.as_constant();
    for (const Access* write : accesses) {
      if (write->instruction->op != Op::store) continue;
      for (const Access* other : accesses) {
        const Polynomial distance = write->address.offset - other->address.offset;
        const std::optional<std::int64_t> known = distance.as_constant();
        const bool never_meets = known && (*known == 0 || (step && *known % *step != 0));
        if (!never_meets && is_invariant(distance) &&
            !is_whole_rows(distance, write->address.offset))
          distances.emplace(distance, array.second);
      }
    }
  }
  return distances;
}

// Says whether it gave the loop a sequential twin.
bool guard_simd_loop(const Loop& loop, const analysis::Loops& loops) {
  const auto distances = find_distances(loop, loops);
  if (distances.empty()) return false;
  Builder builder(add_preheader(loop));
  const auto size = [&](const Polynomial& value) {
    return builder.emit(Op::abs, Type::i64, {value.build(builder)});
  };
  Value* trips = builder.resize(dimensions_of(*loop.counted()).back().trips, Type::i64, false);
  Value* is_safe = builder.constant(Type::i1, 1);
  for (const auto& [distance, stride] : distances) {
    Value* apart = size(distance);
    Value* is_beyond = builder.binary(Op::ule, builder.binary(Op::mul, size(stride), trips), apart);
    Value* is_within_step = builder.binary(Op::ult, apart, size(stride));
    is_safe =
        builder.binary(Op::bit_and, is_safe, builder.binary(Op::bit_or, is_beyond, is_within_step));
  }
  make_sequential(*add_twin(loop, builder.before(), is_safe)->last());
  return true;
}

}  // namespace

void order_hazards(Unit& unit) {
  for (Function* function : unit.functions()) {
    const bool is_openmp = function->construct == Construct::target;
    bool changed = false;
    passes::rewrite_loops(
        *function,
        [](const Loop& loop) { return loop.is_parallel() && analysis::stays_in_gang(loop); },
        [&](const Loop& loop, const analysis::Loops& loops) {
          Value& directive = *loop.counted();
          if (const Value* slot = scalar_that_callee_sets(loop, loops, unit.module)) {
            unit.remark(directive.location, "loop stays sequential: a routine sets '" + slot->text +
                                                "', which is not private");
            make_sequential(directive);
          } else if (is_openmp && directive.loop.levels == level(vector)) {
            changed |= guard_simd_loop(loop, loops);
          }
        });
    if (changed) passes::simplify(*function);
  }
}

}  // namespace gangway::polyhedral
