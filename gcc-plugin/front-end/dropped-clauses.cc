// SPDX-License-Identifier: GPL-3.0-or-later
#include "gcc-plugin/front-end/dropped-clauses.h"

#include "gcc-plugin/front-end/directive-text.h"
#include "gcc-plugin/gimple/statements.h"

namespace gangway::plugin {

void make_up_for_dropped_clauses(tree region, Block& before) {
  if (TREE_CODE(region) != OMP_TARGET || !OMP_TARGET_COMBINED(region)) return;
  const auto lacks = [&](omp_clause_code code) {
    return !omp_find_clause(OMP_CLAUSES(region), code);
  };
  const std::string names = outline_of(text_at(EXPR_LOCATION(region)));
  if (names.find("has_device_addr") != names.npos && lacks(OMP_CLAUSE_HAS_DEVICE_ADDR)) {
    sorry_at(EXPR_LOCATION(region),
             "%<has_device_addr%> on a combined construct, where gfortran drops it; put it on a "
             "%<target%> directive of its own");
  }
  const bool may_have_depend = !names.starts_with("target") || names.find("depend") != names.npos;
  if (!lacks(OMP_CLAUSE_DEPEND) || !may_have_depend) return;
  // This meets any dependence, on it or of it.
  before.run(build_call_expr(builtin_decl_explicit(BUILT_IN_GOMP_TASKWAIT), 0));
  remove_clauses(&OMP_CLAUSES(region),
                 [](tree clause) { return OMP_CLAUSE_CODE(clause) == OMP_CLAUSE_NOWAIT; });
}

}  // namespace gangway::plugin
