// SPDX-License-Identifier: GPL-3.0-or-later
// A clause is a run of loads from one address space, none of which needs another's result, so that
// all are in flight together.  ptxas would gather them itself, but it knows nothing of aliasing and
// so moves no load past a store.  A clause ends at a load that depends on it, at a write that may
// reach the next load, at any barrier, atomic, volatile access or call, and when its registers are
// spent.
#include <algorithm>

#include "nvptx-target/analysis/aliasing.h"
#include "nvptx-target/analysis/alignment.h"
#include "nvptx-target/cost-model.h"
#include "nvptx-target/ir/edit.h"
#include "nvptx-target/passes/gatherer.h"
#include "nvptx-target/passes/passes.h"

namespace gangway::passes {
namespace {

using namespace ir;

// Merges accesses of one kind that may be reordered among themselves.
class Merger {
 public:
  Merger(analysis::Aliasing& aliasing, analysis::Alignment& alignment)
      : aliasing_(aliasing), alignment_(alignment) {}

  // `accesses` are in the block's order.
  void merge(const std::vector<Value*>& accesses) {
    std::map<std::tuple<unsigned, Type, analysis::Polynomial>, std::map<std::int64_t, Value*>> rows;
    for (Value* access : accesses) {
      if (predicate_of(*access) || analysis::bytes_accessed(*access) < 4) continue;
      const auto [base, offset] = aliasing_.polynomials().address(access->operand(0));
      rows[{base->id, type_of(*access), offset.without_constant()}][offset.constant_term()] =
          access;
    }
    for (auto& [key, row] : rows)
      for (unsigned bytes = analysis::Alignment::most; bytes > bytes_of(std::get<Type>(key));
           bytes /= 2)
        merge_row(row, bytes, accesses);
  }

 private:
  static Type type_of(const Value& access) {
    return access.op == Op::load ? access.type : access.operand(1)->type;
  }

  void merge_row(std::map<std::int64_t, Value*>& row, unsigned bytes,
                 const std::vector<Value*>& order) {
    for (auto at = row.begin(); at != row.end();) {
      const auto [start, lowest] = *at;
      const unsigned size = analysis::bytes_accessed(*lowest);
      std::vector<Value*> members;
      auto end = at;
      for (; end != row.end() && members.size() * size < bytes &&
             end->first == start + std::ssize(members) * size;
           ++end)
        members.push_back(end->second);
      if (members.size() * size < bytes ||
          std::max(lowest->align, alignment_.of(lowest->operand(0))) < bytes) {
        ++at;
        continue;
      }
      replace(members, order);
      at = row.erase(at, end);
    }
  }

  // A vector load stands where its first member did, and a vector store where its last did.
  static void replace(const std::vector<Value*>& members, const std::vector<Value*>& order) {
    const bool is_load = members.front()->op == Op::load;
    const auto place = [&](const Value* member) { return std::ranges::find(order, member); };
    const auto chosen = is_load ? std::ranges::min_element(members, {}, place)
                                : std::ranges::max_element(members, {}, place);
    const std::int64_t size = analysis::bytes_accessed(**chosen);
    Builder builder(*chosen);
    Value* address = builder.offset((*chosen)->operand(0), (members.begin() - chosen) * size);
    Value* vector = builder.emit(is_load ? Op::load_vector : Op::store_vector,
                                 is_load ? Type::tuple : Type::none, {address},
                                 is_load ? std::ssize(members) : 0);
    vector->align = size * members.size();
    vector->space = members.front()->space;
    vector->alias = members.front()->alias;
    vector->flags = invariant;
    for (const Value* member : members) {
      vector->flags &= member->flags;
      if (member->alias != vector->alias) vector->alias = AliasClass::any;
    }
    for (std::int64_t i = 0; Value * member : members) {
      if (is_load)
        member->replace_uses_with(builder.emit(Op::extract, member->type, {vector}, i++));
      else
        vector->add_operand(member->operand(1));
    }
    for (Value* member : members) member->erase();
  }

  analysis::Aliasing& aliasing_;
  analysis::Alignment& alignment_;
};

std::vector<std::vector<Value*>> gather_loads(const Block& block, analysis::Aliasing& aliasing) {
  Gatherer gatherer;
  std::size_t words = 0;
  std::vector<Value*> stores;  // since the open clause
  for (Value* value : block) {
    if (!analysis::is_plain(*value) || value->op == Op::store) {
      gatherer.pass_over(value);
      if (analysis::is_plain(*value)) stores.push_back(value);
      if (!analysis::is_plain(*value) && analysis::writes_memory(*value)) gatherer.close_group();
      continue;
    }
    const std::size_t size = (bytes_of(value->type) + 3) / 4;
    const auto may_reach_it = [&](Value* store) { return aliasing.may_overlap(value, store); };
    words += size;
    if (gatherer.open_size() && words <= cost::clause_words &&
        value->space == gatherer.groups.back().front()->space &&
        std::ranges::none_of(stores, may_reach_it) && gatherer.try_to_join(value))
      continue;
    gatherer.start_group(value);
    words = size;
    stores.clear();
  }
  return std::move(gatherer.groups);
}

// The runs of stores that nothing between them reads or overwrites.
std::vector<std::vector<Value*>> store_runs(const Block& block, analysis::Aliasing& aliasing) {
  std::vector<std::vector<Value*>> runs(1);
  for (Value* value : block) {
    if (!analysis::reads_memory(*value) && !analysis::writes_memory(*value)) continue;
    const auto is_needed = [&](Value* store) {
      return !analysis::is_plain(*value) || aliasing.may_overlap(store, value);
    };
    if (runs.back().size() == cost::clause_words || std::ranges::any_of(runs.back(), is_needed))
      runs.emplace_back();
    if (value->op == Op::store && analysis::is_plain(*value)) runs.back().push_back(value);
  }
  return runs;
}

}  // namespace

void form_clauses(Unit& unit) {
  for (Function* function : unit.functions()) {
    analysis::Aliasing aliasing(*function);
    analysis::Alignment alignment(unit.module);
    std::vector<std::vector<Value*>> runs;
    for (const Block* block : function->blocks) {
      std::ranges::move(gather_loads(*block, aliasing), std::back_inserter(runs));
      std::ranges::move(store_runs(*block, aliasing), std::back_inserter(runs));
    }
    // Later runs first, while the loads that their addresses come from still stand.
    for (const std::vector<Value*>& run : std::vector(runs.rbegin(), runs.rend()))
      Merger(aliasing, alignment).merge(run);
    simplify(*function);
  }
}

}  // namespace gangway::passes
