// SPDX-License-Identifier: GPL-3.0-or-later
#include "gcc-plugin/mapping/decomposition.h"

#include "gcc-plugin/gimple/usage.h"

namespace gangway::plugin {
namespace {

// The `kernels` part that alone mentions the variable, other than to map it; or null.
gimple* only_user(tree variable, gimple_seq body) {
  std::vector<gimple*> users;
  walk(&body, [&](gimple_stmt_iterator& at) {
    gimple* statement = gsi_stmt(at);
    Usage usage(is_offloaded(statement) ? gimple_omp_body(statement) : nullptr);
    if (!is_a<gomp_target*>(statement)) usage.add(statement);
    if (usage.of(variable).mentioned()) users.push_back(statement);
    return !is_offloaded(statement);
  });
  const bool is_one = users.size() == 1 && is_directive(users[0], GF_OMP_TARGET_KIND_OACC_KERNELS);
  return is_one ? users[0] : nullptr;
}

}  // namespace

void localize_variables_of_parts(gimple* statement) {
  if (!is_directive(statement, GF_OMP_TARGET_KIND_OACC_DATA_KERNELS)) return;
  for (tree clause : clauses_of(statement)) {
    tree variable = named_variable(clause);
    if (!variable || !is_map(clause, {GOMP_MAP_ALLOC}) || !is_gimple_reg(variable)) {
      continue;
    }
    gimple* part = only_user(variable, gimple_omp_body(statement));
    if (!part) continue;
    const auto unmap = [&](gimple* directive) {
      if (!is_a<gomp_target*>(directive)) return;
      remove_clauses(clause_chain(directive),
                     [&](tree other) { return named_variable(other) == variable; });
    };
    unmap(statement);
    for_each_statement(gimple_omp_body(statement), unmap);
    OMP_CLAUSE_SET_MAP_KIND(clause, GOMP_MAP_TO);
    OMP_CLAUSE_MAP_DECL_MAKE_ADDRESSABLE(clause) = 0;
    prepend_clause(part, clause);
  }
}

}  // namespace gangway::plugin
