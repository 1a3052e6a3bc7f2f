// SPDX-License-Identifier: GPL-3.0-or-later
#include "gcc-plugin/lower/arguments/host-function.h"

namespace gangway::plugin {
namespace {

bool may_hold_pointer(tree value) {
  return POINTER_TYPE_P(TREE_TYPE(value)) || RECORD_OR_UNION_TYPE_P(TREE_TYPE(value));
}

}  // namespace

HostFunction::HostFunction(gimple_seq body) : liveness_(body), usage_(body) {
  for_each_statement(body, [&](gimple* statement) {
    note_lasting_clauses(statement);
    if (lang_GNU_Fortran() && is_offloaded(statement)) {
      for_each_statement(gimple_omp_body(statement),
                         [&](gimple* inner) { usage_in_regions_.add(inner); });
    }
    tree result = gimple_get_lhs(statement);
    if (!result || !may_hold_pointer(result) || !root_of(result)) return;
    for (unsigned i = 1; i < gimple_num_ops(statement); ++i) {
      tree operand = gimple_op(statement, i);
      if (operand && may_hold_pointer(operand) && root_of(operand)) {
        assigned_from_[root_of(result)].push_back(root_of(operand));
      }
    }
  });
}

// A data directive or a task still has its variables after control has passed on.  So does an
// asynchronous region, which matters if it has a result in one.
void HostFunction::note_lasting_clauses(gimple* statement) {
  const bool is_region = is_offloaded(statement);
  const bool lasts = is_region ? find_clause(statement, OMP_CLAUSE_ASYNC) ||
                                     find_clause(statement, OMP_CLAUSE_NOWAIT)
                               : is_a<gomp_target*>(statement) || is_a<gomp_task*>(statement);
  if (!lasts) return;
  const Usage inside(is_region ? gimple_omp_body(statement) : nullptr);
  for (tree clause : clauses_of(statement)) {
    const omp_clause_code code = OMP_CLAUSE_CODE(clause);
    tree variable = code == OMP_CLAUSE_SHARED || code == OMP_CLAUSE_MAP
                        ? root_of(OMP_CLAUSE_DECL(clause))
                        : NULL_TREE;
    if (!variable || !is_variable(variable)) continue;
    if (!is_region ||
        (inside.of(variable).itself.written && liveness_.is_live_after(variable, statement))) {
      in_lasting_clauses_.insert(variable);
    }
  }
}

bool HostFunction::is_confined(tree variable) const {
  return auto_var_in_fn_p(variable, current_function_decl) && TREE_CODE(variable) != RESULT_DECL &&
         !DECL_HAS_VALUE_EXPR_P(variable) && !usage_.of(variable).itself.addressed &&
         !in_lasting_clauses_.contains(variable);
}

bool HostFunction::is_read_after(tree variable, const gomp_target* region) {
  return liveness_.is_live_after(variable, region);
}

bool HostFunction::is_set_by_a_region(tree variable) const {
  const Use use = usage_in_regions_.of(variable);
  return use.itself.written || use.pointee.written;
}

std::vector<tree> HostFunction::sources_of(tree variable) const {
  std::vector<tree> sources{variable};
  std::unordered_set<tree> seen{variable};
  for (size_t i = 0; i < sources.size(); ++i) {
    const auto found = assigned_from_.find(sources[i]);
    if (found == assigned_from_.end()) continue;
    std::ranges::copy_if(found->second, std::back_inserter(sources),
                         [&](tree source) { return seen.insert(source).second; });
  }
  return sources;
}

}  // namespace gangway::plugin
