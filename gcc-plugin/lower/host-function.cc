// SPDX-License-Identifier: GPL-3.0-or-later
#include "gcc-plugin/lower/host-function.h"

namespace gangway::plugin {
namespace {

bool may_hold_pointer(tree value) {
  return POINTER_TYPE_P(TREE_TYPE(value)) || RECORD_OR_UNION_TYPE_P(TREE_TYPE(value));
}

// The variable or SSA name that an operand is part of, or is reached through.
tree root_of(tree operand) {
  while (EXPR_P(operand)) operand = TREE_OPERAND(operand, 0);
  return is_variable(operand) || TREE_CODE(operand) == SSA_NAME ? operand : NULL_TREE;
}

}  // namespace

HostFunction::HostFunction(gimple_seq body) : liveness_(body), usage_(body) {
  for_each_statement(body, [&](gimple* statement) {
    // A data directive or a task still has the variable after control has passed on.
    const bool is_data = is_a<gomp_target*>(statement) && !is_gimple_omp_offloaded(statement);
    if (is_data || is_a<gomp_task*>(statement) || find_clause(statement, OMP_CLAUSE_ASYNC) ||
        (is_a<gomp_target*>(statement) && find_clause(statement, OMP_CLAUSE_NOWAIT))) {
      // An asynchronous OpenACC region has nothing to bring back of what it only reads.
      std::optional<Usage> inside;
      if (!is_data && find_clause(statement, OMP_CLAUSE_ASYNC))
        inside.emplace(gimple_omp_body(statement));
      for (tree clause : clauses_of(statement)) {
        const omp_clause_code code = OMP_CLAUSE_CODE(clause);
        const bool lasts = (code == OMP_CLAUSE_SHARED || code == OMP_CLAUSE_MAP) &&
                           !is_map(clause, {GOMP_MAP_FORCE_TOFROM, GOMP_MAP_FORCE_TO});
        if (lasts && is_variable(OMP_CLAUSE_DECL(clause)) &&
            (!inside || inside->of(OMP_CLAUSE_DECL(clause)).itself.may_change() ||
             find_clause(statement, OMP_CLAUSE_REDUCTION))) {
          in_lasting_clauses_.insert(OMP_CLAUSE_DECL(clause));
        }
      }
    }

    tree result = gimple_get_lhs(statement);
    if (!result || !may_hold_pointer(result) || !root_of(result)) return;
    for (unsigned i = 1; i < gimple_num_ops(statement); ++i) {
      tree operand = gimple_op(statement, i);
      if (operand && may_hold_pointer(operand) && root_of(operand)) {
        assigned_to_[root_of(operand)].push_back(root_of(result));
      }
    }
  });
}

bool HostFunction::is_confined(tree variable) const {
  return auto_var_in_fn_p(variable, current_function_decl) && TREE_CODE(variable) != RESULT_DECL &&
         !DECL_HAS_VALUE_EXPR_P(variable) && !usage_.of(variable).itself.escapes &&
         !in_lasting_clauses_.contains(variable);
}

bool HostFunction::is_read_after(tree variable, const gomp_target* region) {
  return liveness_.is_live_after(variable, region);
}

const VariableSet& HostFunction::derived_from(tree variable) {
  const auto [entry, is_new] = derived_.try_emplace(variable);
  std::unordered_set<tree> seen{variable};
  for (std::vector<tree> pending(is_new ? 1 : 0, variable); !pending.empty();) {
    tree source = pending.back();
    pending.pop_back();
    for (tree target : assigned_to_[source]) {
      if (!seen.insert(target).second) continue;
      pending.push_back(target);
      if (is_variable(target)) entry->second.insert(target);
    }
  }
  return entry->second;
}

}  // namespace gangway::plugin
