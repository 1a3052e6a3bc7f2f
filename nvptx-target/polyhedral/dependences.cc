// SPDX-License-Identifier: GPL-3.0-or-later
#include "nvptx-target/polyhedral/dependences.h"

#include <algorithm>

namespace gangway::polyhedral {

using analysis::Loop;
using ir::Op;
using ir::Value;

namespace {

Quantity first(std::size_t depth) { return Name{Family::counter, depth}; }
Quantity second(std::size_t depth) { return Name{Family::other, depth}; }

Set as_second(const Set& set) { return set.renamed(Family::counter, Family::other); }

std::string describe(const Access& access) {
  return std::string(access.writes() ? "the write" : "the read") + " at line " +
         std::to_string(access.instruction->location.line);
}

std::string describe_conflict(const Access& a, const Access& b) {
  for (const Access* access : {&a, &b}) {
    if (access->offset) continue;
    const Access& other = access == &a ? b : a;
    const std::string reason = describe(*access) + " has no affine subscript";
    return &a == &b ? reason : reason + ", and may overlap " + describe(other);
  }
  if (a.array != b.array) return describe(a) + " may overlap " + describe(b);
  if (&a == &b) return describe(a) + " touches one element in several iterations";
  return "there is a dependence between " + describe(a) + " and " + describe(b);
}

std::string describe_opaque(const Value& instruction, const Loop& loop) {
  if (instruction.location.file != loop.counted()->location.file)
    return "a function that it calls may touch any memory";
  const std::string line = " at line " + std::to_string(instruction.location.line);
  if (instruction.op == Op::call && instruction.operand(0)->op == Op::symbol)
    return "the call of '" + instruction.operand(0)->text + "'" + line + " may touch any memory";
  return "the '" + std::string(ir::info(instruction.op).text) + "'" + line + " must keep its order";
}

}  // namespace

Set same_iteration(std::size_t depth) {
  Set pairs;
  for (std::size_t d = 0; d < depth; d++) pairs &= first(d).equals(second(d));
  return pairs;
}

Set runs_before(std::size_t common_depth, bool stands_before) {
  Set pairs = stands_before ? same_iteration(common_depth) : Set::nothing();
  for (std::size_t d = 0; d < common_depth; d++)
    pairs |= same_iteration(d) & (first(d) < second(d));
  return pairs;
}

bool needs_overlap_test(Model& model, const Array& a, const Array& b) {
  const auto is_known = [&](const Array& array) {
    return (array.is_bounded || (!array.reach.empty() && a.base != b.base)) &&
           !model.reader.varies(array.base);
  };
  return &a != &b && (a.is_written || b.is_written) && is_known(a) && is_known(b) &&
         !model.are_apart(a, b);
}

bool separates_all_arrays(Model& model) {
  for (const Array& a : model.arrays)
    for (const Array& b : model.arrays)
      if (a.is_written && a.base != b.base && !model.are_apart(a, b) &&
          !needs_overlap_test(model, a, b))
        return false;
  return model.opaque.empty();
}

const Set* Dependences::conflict(const Access& a, const Access& b) {
  const Value& x = *a.instruction;
  const Value& y = *b.instruction;
  const bool commute = x.op == y.op && (x.op == Op::atomic || x.op == Op::combine) &&
                       x.combiner == y.combiner && x.operand(1)->type == y.operand(1)->type;
  if ((!a.writes() && !b.writes()) || commute) return nullptr;
  if (a.array != b.array &&
      (model_.are_apart(*a.array, *b.array) || needs_overlap_test(model_, *a.array, *b.array)))
    return nullptr;
  const auto [entry, is_new] = conflicts_.try_emplace({&a, &b});
  if (is_new) {
    const Set pairs = a.array == b.array && a.offset
                          ? (a.elements & as_second(b.elements)).without(Family::element)
                          : a.domain.points & as_second(b.domain.points);
    if (!pairs.is_empty()) entry->second = pairs;
  }
  return entry->second ? &*entry->second : nullptr;
}

// Whether each iteration reads only what it has written itself.
bool Dependences::is_defined_before_use(const Array& array, const Loop& loop) {
  return std::ranges::all_of(array.accesses, [&](const Access* read) {
    if (read->instruction->op == Op::store) return true;
    if (!read->offset) return false;
    Set defined = Set::nothing();
    for (const Access* write : array.accesses)
      if (write->instruction->op == Op::store && write->domain.is_exact)
        defined |=
            (write->elements & same_iteration(model_.depth_in(&loop)) &
             runs_before(model_.common_depth(write->loop, read->loop), write->place < read->place))
                .without(Family::counter);
    return as_second(read->elements).is_within(defined);
  });
}

bool Dependences::can_be_private(Value* base, const Loop& loop) {
  if (base->op != Op::alloca || model_.loops.parallel_around(base->block())) return false;
  const analysis::PointerUses uses(base);
  const auto is_inside = [&](const Value* value) { return model_.loops.contains(loop, value); };
  const auto is_offset = [](const Value* value) { return value->op == Op::offset; };
  return !uses.escapes && std::ranges::all_of(uses.accesses, is_inside) &&
         std::ranges::all_of(uses.derived, is_offset) &&
         std::ranges::all_of(model_.arrays, [&](const Array& array) {
           return array.base != base || is_defined_before_use(array, loop);
         });
}

// No iteration reads what another left in it, and the last overwrites all that they left.
bool Dependences::is_work_array(const Array& array, const Loop& loop) {
  const Domain& iterations = model_.domain_in(loop);
  const auto is_fit = [&](const Access* access) {
    return loop.encloses(access->loop) && analysis::is_plain(*access->instruction);
  };
  const auto is_apart = [&](const Array& other) {
    return &other == &array || model_.are_apart(array, other) ||
           needs_overlap_test(model_, array, other);
  };
  if (!array.is_bounded || model_.reader.varies(array.base) || !iterations.is_exact ||
      !std::ranges::all_of(array.accesses, is_fit) ||
      std::ranges::all_of(array.accesses, &Access::writes) ||
      !std::ranges::all_of(model_.arrays, is_apart) || !is_defined_before_use(array, loop))
    return false;
  const std::size_t outer = model_.depth_in(loop.parent);
  const Set has_successor = (as_second(iterations.points) & same_iteration(outer) &
                             runs_before(model_.depth_in(&loop), false))
                                .without(Family::other);
  Set written = Set::nothing();
  Set written_last = Set::nothing();
  for (const Access* access : array.accesses) {
    if (!access->writes()) continue;
    written |= access->elements.without(Family::counter, outer);
    if (access->domain.is_exact)
      written_last |= (access->elements - has_successor).without(Family::counter, outer);
  }
  return written.is_within(written_last);
}

Dependences::Verdict Dependences::examine(const Loop& loop, bool may_copy_work_arrays) {
  for (const Value* instruction : model_.opaque)
    if (model_.loops.contains(loop, instruction)) return {describe_opaque(*instruction, loop), {}};

  const std::size_t outer = model_.depth_in(loop.parent);
  const Set carried = same_iteration(outer) - same_iteration(model_.depth_in(&loop));
  std::vector<const Access*> inside;
  for (const Access& access : model_.accesses) {
    const bool is_local = access.base->is_slot() && model_.loops.contains(loop, access.base);
    if (loop.encloses(access.loop) && !is_local) inside.push_back(&access);
  }
  Verdict verdict;
  for (auto a = inside.begin(); a != inside.end(); ++a)
    for (auto b = a; b != inside.end(); ++b) {
      Value* base = (*a)->base;
      const Array* array = (*a)->array;
      if ((base == (*b)->base && std::ranges::count(verdict.privates, base)) ||
          std::ranges::count(verdict.work_arrays, array))
        continue;
      const Set* pairs = conflict(**a, **b);
      if (!pairs || (*pairs & carried).is_empty()) continue;
      if (base == (*b)->base && can_be_private(base, loop))
        verdict.privates.push_back(base);
      else if (may_copy_work_arrays && is_work_array(*array, loop))
        verdict.work_arrays.push_back(array);
      else
        return {describe_conflict(**a, **b), {}};
    }
  return verdict;
}

}  // namespace gangway::polyhedral
