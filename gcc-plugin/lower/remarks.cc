// SPDX-License-Identifier: GPL-3.0-or-later
#include "gcc-plugin/lower/remarks.h"

#include "gcc-plugin/lower/statements.h"

namespace gangway::plugin {
namespace {

// The variable that each is for.  With the location as well, a clause that takes the memory of a
// collected one is not mistaken for it.
std::map<std::pair<const_tree, location_t>, std::string> implicit_clauses;

void remark(const gomp_target* region, const std::string& message) {
  if (!dump_enabled_p()) return;
  dump_printf_loc(MSG_OPTIMIZED_LOCATIONS,
                  dump_user_location_t::from_location_t(gimple_location(region)), "%s\n",
                  message.c_str());
}

const char* direction_of(tree clause) {
  const bool in = GOMP_MAP_COPY_TO_P(OMP_CLAUSE_MAP_KIND(clause));
  const bool out = GOMP_MAP_COPY_FROM_P(OMP_CLAUSE_MAP_KIND(clause));
  if (in) return out ? "in and out" : "in";
  return out ? "out" : nullptr;
}

std::string size_of(tree clause) {
  tree bytes = OMP_CLAUSE_SIZE(clause);
  return bytes && tree_fits_uhwi_p(bytes) ? std::to_string(tree_to_uhwi(bytes)) + " bytes"
                                          : "its size is known at run time";
}

}  // namespace

void watch_implicit_clauses() {
  static const auto finish_clause = lang_hooks.decls.omp_finish_clause;
  lang_hooks.decls.omp_finish_clause = [](tree clause, gimple_seq* before, bool is_openacc) {
    if (tree variable = named_variable(clause))
      implicit_clauses[{clause, OMP_CLAUSE_LOCATION(clause)}] = name_in_source(variable);
    finish_clause(clause, before, is_openacc);
  };
}

void remark_on_implicit_copies(const gomp_target* region) {
  for (tree clause : clauses_of(region)) {
    const auto found = implicit_clauses.find({clause, OMP_CLAUSE_LOCATION(clause)});
    if (found == implicit_clauses.end() || found->second.empty() || !maps_data(clause)) continue;
    if (const char* direction = direction_of(clause)) {
      remark(region, "'" + found->second + "' is implicitly copied " + direction +
                         ", unless it is present: " + size_of(clause));
    }
  }
}

void remark_on_own_threads(const gomp_target* region, const gimple* cause) {
  remark(region,
         "region runs on OpenMP's own threads, and not as gang and vector loops, because "
         "of line " +
             std::to_string(LOCATION_LINE(gimple_location(cause))));
}

}  // namespace gangway::plugin
