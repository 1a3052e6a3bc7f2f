// SPDX-License-Identifier: GPL-3.0-or-later
// A clause is a run of loads from one address space, none of which needs another's result, so that
// all are in flight together.  ptxas would gather them itself, but it knows nothing of aliasing and
// so moves no load past a store, nor past a branch.  A clause ends at a loop, at a write that may
// reach the next load, at any barrier, atomic, volatile access or call, and when its registers are
// spent.
#include <algorithm>
#include <bit>
#include <set>
#include <span>

#include "nvptx-target/analysis/aliasing.h"
#include "nvptx-target/analysis/alignment.h"
#include "nvptx-target/analysis/neighbours.h"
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
    for (const analysis::Accesses& row : analysis::rows_of(accesses, aliasing_))
      for (std::span rest(row); !rest.empty();) {
        const std::span members = rest.first(vector_length(rest));
        if (members.size() > 1) replace(members, accesses);
        rest = rest.subspan(members.size());
      }
  }

 private:
  // How many accesses at the start of a row make the longest vector.
  std::size_t vector_length(std::span<Value* const> row) {
    const Value& lowest = *row.front();
    const unsigned size = analysis::bytes_accessed(lowest);
    const auto is_alike = [&](const Value* access) {
      return analysis::is_plain(*access) && analysis::bytes_accessed(*access) == size;
    };
    if (size < 4 || !is_alike(&lowest)) return 1;
    const unsigned aligned =
        std::clamp(lowest.align, alignment_.of(lowest.operand(0)), analysis::Alignment::most);
    return std::bit_floor(std::clamp<std::size_t>(
        aligned / size, 1, std::ranges::find_if_not(row, is_alike) - row.begin()));
  }

  // A vector load stands where its first member did, and a vector store where its last did.
  static void replace(std::span<Value* const> members, const std::vector<Value*>& order) {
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
    const Type type = members.front()->type_accessed();
    for (std::int64_t i = 0; Value * member : members) {
      if (is_load)
        member->replace_uses_with(
            builder.bitcast(builder.emit(Op::extract, type, {vector}, i++), member->type));
      else
        vector->add_operand(Builder(vector).bitcast(member->operand(1), type));
    }
    for (Value* member : members) member->erase();
  }

  analysis::Aliasing& aliasing_;
  analysis::Alignment& alignment_;
};

// Blocks that follow each other with no loop or exit in between.  The `sure` ones all run if the
// first does.
struct Trace {
  std::vector<const Block*> blocks;
  std::set<const Block*> sure;
};

std::vector<Trace> traces_of(const Function& function) {
  const analysis::Dominators dominators(function);
  std::vector<Trace> traces;
  std::vector<Trace> later;  // for the blocks that only some paths take
  std::size_t furthest = 0;  // that any path from the trace's start has reached
  bool is_open = false;
  for (const Block* block : dominators.order()) {
    const std::size_t rank = dominators.rank(block);
    const auto is_earlier = [&](const Block* other) { return dominators.rank(other) < rank; };
    const auto is_later = [&](const Block* other) { return dominators.rank(other) > rank; };
    if (!is_open || !dominators.dominates(traces.back().blocks.front(), block) ||
        !std::ranges::all_of(dominators.predecessors(block), is_earlier)) {
      traces.emplace_back();
      furthest = rank;
    }
    traces.back().blocks.push_back(block);
    if (furthest == rank)
      traces.back().sure.insert(block);
    else
      later.push_back({{block}, {block}});
    is_open = !block->successors().empty() && std::ranges::all_of(block->successors(), is_later);
    for (const Block* next : block->successors())
      furthest = std::max<std::size_t>(furthest, dominators.rank(next));
  }
  std::ranges::move(later, std::back_inserter(traces));
  return traces;
}

// A load that needs the open clause waits for a later round, unless this is the last.
void gather_loads(const Trace& trace, analysis::Aliasing& aliasing, bool is_last_round,
                  std::set<const Value*>& placed, std::vector<std::vector<Value*>>& clauses) {
  Gatherer gatherer;
  std::size_t words = 0;
  std::vector<Value*> stores;  // since the open clause
  for (const Block* block : trace.blocks)
    for (Value* value : *block) {
      const bool is_plain = analysis::is_plain(*value);
      const bool is_candidate = is_plain && value->op == Op::load && trace.sure.contains(block) &&
                                !placed.contains(value);
      const std::size_t size = (bytes_of(value->type) + 3) / 4;
      const auto may_reach_it = [&](Value* store) { return aliasing.may_overlap(value, store); };
      const bool fits = is_candidate && gatherer.open_size() &&
                        words + size <= cost::clause_words &&
                        value->space == gatherer.groups.back().front()->space &&
                        std::ranges::none_of(stores, may_reach_it);
      if (fits && gatherer.try_to_join(value)) {
        words += size;
      } else if (is_candidate && (!fits || is_last_round)) {
        gatherer.start_group(value);
        words = size;
        stores.clear();
      } else {
        gatherer.pass_over(value);
        if (is_plain && value->op == Op::store) stores.push_back(value);
        if (!is_plain && analysis::writes_memory(*value)) gatherer.close_group();
      }
    }
  for (const std::vector<Value*>& clause : gatherer.groups) {
    placed.insert(clause.begin(), clause.end());
    clauses.push_back(clause);
  }
}

}  // namespace

void form_clauses(Unit& unit) {
  for (Function* function : unit.functions()) {
    analysis::Aliasing aliasing(*function);
    analysis::Alignment alignment(unit.module);
    std::vector<std::vector<Value*>> runs;
    std::set<const Value*> placed;
    for (const Trace& trace : traces_of(*function))
      for (const bool is_last_round : {false, false, true})
        gather_loads(trace, aliasing, is_last_round, placed, runs);
    for (const Block* block : function->blocks)
      std::ranges::move(analysis::write_runs(*block, aliasing), std::back_inserter(runs));
    // Later runs first, while the loads that their addresses come from still stand.
    for (const std::vector<Value*>& run : std::vector(runs.rbegin(), runs.rend()))
      Merger(aliasing, alignment).merge(run);
    simplify(*function);
  }
}

}  // namespace gangway::passes
