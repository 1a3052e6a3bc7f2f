// SPDX-License-Identifier: GPL-3.0-or-later
// A clause is a run of loads from one address space, none of which needs another's result, so that
// all are in flight together.  ptxas would gather them itself, but it knows nothing of aliasing and
// so moves no load past a store.  A clause ends at a load that depends on it, at a write that may
// reach the next load, at any barrier, atomic, volatile access or call, and when its registers are
// spent.
#include <algorithm>
#include <unordered_set>

#include "nvptx-target/analysis/aliasing.h"
#include "nvptx-target/analysis/alignment.h"
#include "nvptx-target/cost-model.h"
#include "nvptx-target/ir/edit.h"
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

class Gatherer {
 public:
  explicit Gatherer(analysis::Aliasing& aliasing) : aliasing_(aliasing) {}

  std::vector<std::vector<Value*>> clauses_of(const Block& block) {
    for (Value* value : block) {
      const bool is_load = value->op == Op::load && analysis::is_plain(*value);
      if (is_load && can_join(value)) {
        join(value);
      } else if (is_load) {
        start(value);
      } else if (!analysis::is_plain(*value) && analysis::writes_memory(*value)) {
        words_ = cost::clause_words;
      } else {
        behind_.insert(value);
        if (value->op == Op::store) stores_.push_back(value);
      }
    }
    return std::move(clauses_);
  }

 private:
  static std::size_t words(const Value& load) { return (bytes_of(load.type) + 3) / 4; }

  void start(Value* load) {
    clauses_.push_back({load});
    words_ = words(*load);
    behind_ = {};
    stores_.clear();
  }

  // Lists what must move up with a value, operands first; false if something cannot.
  bool collect(const Value& value, std::vector<Value*>& moved) const {
    for (Value* operand : value.operands()) {
      if (std::ranges::count(clauses_.back(), operand)) return false;
      if (!behind_.contains(operand) || std::ranges::count(moved, operand)) continue;
      if (!operand->is(OpInfo::pure) || moved.size() > cost::max_address_size ||
          !collect(*operand, moved))
        return false;
      moved.push_back(operand);
    }
    return true;
  }

  bool can_join(Value* load) {
    moved_.clear();
    return words_ + words(*load) <= cost::clause_words &&
           load->space == clauses_.back().front()->space && collect(*load, moved_) &&
           std::ranges::none_of(stores_,
                                [&](Value* store) { return aliasing_.may_overlap(load, store); });
  }

  void join(Value* load) {
    for (Value* value : moved_) {
      behind_.erase(value);
      value->move_before(clauses_.back().front());
    }
    load->move_before(clauses_.back().back()->next());
    clauses_.back().push_back(load);
    words_ += words(*load);
  }

  analysis::Aliasing& aliasing_;
  std::vector<std::vector<Value*>> clauses_;
  std::size_t words_ = cost::clause_words;
  // What stands after the open clause.
  std::unordered_set<const Value*> behind_;
  std::vector<Value*> stores_;
  std::vector<Value*> moved_;
};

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
      std::ranges::move(Gatherer(aliasing).clauses_of(*block), std::back_inserter(runs));
      std::ranges::move(store_runs(*block, aliasing), std::back_inserter(runs));
    }
    // Later runs first, while the loads that their addresses come from still stand.
    for (const std::vector<Value*>& run : std::vector(runs.rbegin(), runs.rend()))
      Merger(aliasing, alignment).merge(run);
    simplify(*function);
  }
}

}  // namespace gangway::passes
