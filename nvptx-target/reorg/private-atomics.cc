// SPDX-License-Identifier: GPL-3.0-or-later
// An array's size is seldom known, so a window covers its first elements, and an update beyond it
// goes to global memory as before.  Only elements that changed are added back, so no memory is
// touched that the program did not touch.  A picked atomic has its target's number, from 1, in
// `immediate`.
#include "nvptx-target/reorg/private-atomics.h"

#include <algorithm>
#include <set>

#include "nvptx-target/cost-model.h"
#include "nvptx-target/ir/edit.h"
#include "nvptx-target/ir/structure.h"

namespace gangway::reorg {
namespace {

using namespace ir;
using analysis::Loop;

// One more than the largest that an integer can be, if that is plain to see and it is not negative.
std::optional<std::int64_t> bound_of(const Value& value) {
  const Value* right = value.operands().size() == 2 ? value.operand(1) : nullptr;
  const std::int64_t constant = right && right->is_constant() ? right->immediate : -1;
  if ((value.op == Op::bit_and || value.op == Op::umin) && constant >= 0 && constant < INT32_MAX)
    return constant + 1;
  if (value.op == Op::urem && constant > 0) return constant;
  if (value.op != Op::zext) return std::nullopt;
  return value.operand(0)->type == Type::i8 ? 256 : bound_of(*value.operand(0));
}

// Whether no access can tell that the update is late.  One that comes earlier in the iteration
// could only see another iteration's, in a race.
bool can_be_late(Value* atomic, const Loop& loop, const analysis::Loops& loops) {
  analysis::Aliasing aliasing(loop.header->function);
  const Loop* repeating = loops.around(atomic->block());
  while (repeating != &loop && repeating->parent != &loop) repeating = repeating->parent;
  // Accesses have a class only where the language's rule on types is in force.
  const auto has_other_type = [&](const Value& access) {
    const bool is_typed = analysis::is_plain(access) && access.alias != AliasClass::any;
    return is_typed && access.type_accessed() != atomic->type;
  };
  bool is_later = false;
  for (Value* other : loop.header->function.instructions()) {
    is_later |= other == atomic || (repeating != &loop && loops.contains(*repeating, other));
    const bool touches = analysis::reads_memory(*other) || analysis::writes_memory(*other);
    if (touches && !analysis::commute(*other, *atomic) && !has_other_type(*other) &&
        (is_later || !analysis::is_plain(*other)) && aliasing.may_overlap(atomic, other, true))
      return false;
  }
  return true;
}

// The integers in memory that alone decide where an update goes; none if a float has a part in it.
std::set<const Value*> indexes_read_for(const Value& atomic) {
  std::set<const Value*> loads;
  std::set<const Value*> seen;
  for (std::vector<const Value*> work{atomic.operand(0)}; !work.empty();) {
    const Value* value = work.back();
    work.pop_back();
    if (is_float(value->type)) return {};
    if (!seen.insert(value).second) continue;
    if (value->op == Op::load && is_integer(value->type) && bits_of(value->type) >= 32)
      loads.insert(value);
    else
      work.insert(work.end(), value->operands().begin(), value->operands().end());
  }
  return loads;
}

// An iteration that adds numbers at several places which it has looked up is an edge or an element
// of a mesh.  That is too large for a window, and its nodes have few updates each.
bool scatters_to_mesh(const Loop& loop) {
  std::set<std::set<const Value*>> places;
  for (const Value* value : loop.instructions())
    if (analysis::is_blind_update(*value) && is_float(value->type))
      places.insert(indexes_read_for(*value));
  return places.size() > 1 && !places.contains({});
}

void add_if_changed(Builder& builder, Value* address, const Partial& total) {
  Value* value = total.parts[0];
  const Type bits = integer_type(bits_of(value->type));
  Value* nothing = builder.bitcast(identity_like(builder, total).parts[0], bits);
  if_then(builder, builder.binary(Op::ne, builder.bitcast(value, bits), nothing), [&] {
    builder.emit(Op::atomic, value->type, {address, value})->combiner = total.combiner;
  });
}

}  // namespace

PrivateAtomics::PrivateAtomics(Launch& launch)
    : launch_(launch), threads_(launch.kernel.axes, launch.unit.module) {
  remove_unreachable_blocks(launch.kernel);
  const analysis::Loops loops(launch.kernel);
  for (const Loop* loop : loops.all()) {
    const auto is_update = [](const Value* value) { return analysis::is_blind_update(*value); };
    if (!loop->is_parallel() || std::ranges::none_of(loop->instructions(), is_update) ||
        scatters_to_mesh(*loop))
      continue;
    const analysis::LoopTraffic traffic(*loop, loops);
    std::size_t tries = 0;
    for (const analysis::LoopTraffic::Access& access : traffic.accesses())
      if (analysis::is_blind_update(*access.instruction) &&
          targets_.size() < cost::max_private_targets && tries++ < cost::max_compared_accesses)
        pick(access, *loop, loops);
  }
}

void PrivateAtomics::pick(const analysis::LoopTraffic::Access& access, const Loop& loop,
                          const analysis::Loops& loops) {
  Value* atomic = access.instruction;
  // Where each iteration has an element of its own, there is nothing to gather.
  const auto is_regular = [](const auto& stride) { return stride && !stride->terms().empty(); };
  if (std::ranges::any_of(access.strides, is_regular) || !can_be_late(atomic, loop, loops)) return;

  const auto is_known_at_end = [&](const Value* value) {
    return !value->block() || value->block() == launch_.kernel.entry();
  };
  const std::int64_t bytes = bytes_of(atomic->type);
  Target target{atomic->operand(0), {atomic->combiner, {atomic->operand(1)}}, 1, true};
  if (!is_known_at_end(target.base)) {
    const auto [base, offset] = analysis::Polynomials().address(atomic->operand(0));
    const auto is_whole_elements = [&](const auto& term) { return term.second % bytes == 0; };
    if (!is_known_at_end(base) || !std::ranges::all_of(offset.terms(), is_whole_elements)) return;
    const std::vector<Value*> atoms = offset.atoms();
    const bool is_simple = atoms.size() == 1 && offset == analysis::Polynomial::atom(atoms[0]) *
                                                              analysis::Polynomial(bytes);
    const std::int64_t most = cost::window_bytes / bytes;
    const std::int64_t bound = is_simple ? bound_of(*atoms[0]).value_or(most + 1) : most + 1;
    target = {base, target.model, std::clamp<std::int64_t>(bound, 2, most), bound <= most};
  }
  const auto is_same = [&](const Target& other) {
    return other.base == target.base && other.model.combiner == atomic->combiner &&
           other.model.parts[0]->type == atomic->type && other.elements == target.elements &&
           other.is_whole == target.is_whole;
  };
  auto place = std::ranges::find_if(targets_, is_same);
  if (place == targets_.end()) place = targets_.insert(place, target);
  atomic->immediate = place - targets_.begin() + 1;
  launch_.limit_waves(target.elements == 1 ? cost::waves_with_partials : cost::waves_with_storage);
}

void PrivateAtomics::rewrite() {
  for (std::int64_t number = 1; const Target& target : targets_) {
    std::vector<Value*> atomics = launch_.kernel.instructions();
    std::erase_if(atomics, [&](const Value* value) {
      return value->op != Op::atomic || value->immediate != number;
    });
    number++;
    for (Value* atomic : atomics) atomic->immediate = 0;
    target.elements == 1 ? gather_in_registers(target, atomics) : gather_in_window(target, atomics);
  }
}

void PrivateAtomics::gather_in_registers(const Target& target, const std::vector<Value*>& atomics) {
  const Op combiner = target.model.combiner;
  Builder builder(launch_.kernel.entry()->first());
  const Variable mine(builder, identity_like(builder, target.model).parts[0]);
  for (Value* atomic : atomics) {
    builder = Builder(atomic);
    mine.set(builder, builder.binary(combiner, mine.get(builder), atomic->operand(1)));
    atomic->erase();
  }
  builder = Builder(unify_returns(launch_.kernel));
  const Partial total =
      threads_.reduce(builder, threads_.whole_block(), {combiner, {mine.get(builder)}});
  if_then(builder, threads_.is_leader(builder, threads_.whole_block()),
          [&] { add_if_changed(builder, target.base, total); });
}

void PrivateAtomics::gather_in_window(const Target& target, const std::vector<Value*>& atomics) {
  const Type type = target.model.parts[0]->type;
  const std::int64_t bytes = target.elements * bytes_of(type);
  Value* window =
      add_shared_variable(launch_.unit.module, launch_.kernel, "window", bytes, bytes_of(type));
  const auto for_each_offset = [&](Builder& builder, const LoopCode& body) {
    const auto scaled = [&](Value* count) {
      return builder.resize(builder.binary_constant(Op::mul, count, bytes_of(type)), Type::i64,
                            false);
    };
    for_strided(builder, scaled(threads_.position(builder, lanes)),
                scaled(threads_.extent(builder, lanes)), builder.i64(bytes), body);
  };

  for (Value* atomic : atomics) {
    Builder builder(atomic);
    Value* offset = builder.i64(0);
    for (const Value* at = atomic->operand(0); at != target.base; at = at->operand(0))
      offset = builder.binary(Op::add, offset, at->operand(1));
    const auto update = [&](Value* address) {
      Cloner(launch_.kernel).copy(*atomic, builder)->set_operand(0, address);
    };
    Value* is_inside = target.is_whole ? builder.constant(Type::i1, 1)
                                       : builder.binary_constant(Op::ult, offset, bytes);
    if_then(
        builder, is_inside, [&] { update(builder.offset(window, offset)); },
        [&] { update(atomic->operand(0)); });
    atomic->erase();
  }

  Builder builder(launch_.kernel.entry()->last());
  for_each_offset(builder, [&](Value* offset) {
    builder.store(builder.offset(window, offset), identity_like(builder, target.model).parts[0]);
  });
  threads_.synchronize(builder, threads_.whole_block());
  builder = Builder(unify_returns(launch_.kernel));
  threads_.synchronize(builder, threads_.whole_block());
  for_each_offset(builder, [&](Value* offset) {
    add_if_changed(builder, builder.offset(target.base, offset),
                   {target.model.combiner, {builder.load(type, builder.offset(window, offset))}});
  });
}

}  // namespace gangway::reorg
