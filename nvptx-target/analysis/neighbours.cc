// SPDX-License-Identifier: GPL-3.0-or-later
#include "nvptx-target/analysis/neighbours.h"

#include <algorithm>
#include <map>

#include "nvptx-target/cost-model.h"
#include "nvptx-target/ir/edit.h"

namespace gangway::analysis {

using namespace ir;

std::vector<Accesses> write_runs(const Block& block, Aliasing& aliasing) {
  std::vector<Accesses> runs(1);
  for (Value* value : block) {
    if (!reads_memory(*value) && !writes_memory(*value)) continue;
    const bool is_write = is_blind_update(*value) || value->op == Op::store_vector ||
                          (value->op == Op::store && is_plain(*value));
    const bool is_read =
        value->op == Op::load_vector || (value->op == Op::load && is_plain(*value));
    const auto is_needed = [&](Value* earlier) {
      return !(is_write || is_read) ||
             (!commute(*earlier, *value) && aliasing.may_overlap(earlier, value));
    };
    if (runs.back().size() == cost::clause_words || std::ranges::any_of(runs.back(), is_needed))
      runs.emplace_back();
    if (is_write) runs.back().push_back(value);
  }
  return runs;
}

std::vector<Accesses> rows_of(const Accesses& accesses, Aliasing& aliasing) {
  // Updates make a row only with others of their kind.
  using Key = std::tuple<unsigned, Polynomial, Op, Type>;
  std::map<Key, std::map<std::int64_t, Value*>> places;
  for (Value* access : accesses) {
    if (predicate_of(*access)) continue;
    const auto [base, offset] = aliasing.polynomials().address(access->operand(0));
    const Key key{base->id, offset.without_constant(), access->combiner,
                  access->op == Op::atomic ? access->type : Type::none};
    places[key][offset.constant_term()] = access;
  }
  std::vector<Accesses> rows;
  for (const auto& [key, by_offset] : places) {
    std::optional<std::int64_t> end;
    for (const auto& [offset, access] : by_offset) {
      if (offset != end) rows.emplace_back();
      rows.back().push_back(access);
      end = offset + bytes_accessed(*access);
    }
  }
  return rows;
}

}  // namespace gangway::analysis
