// SPDX-License-Identifier: GPL-3.0-or-later
#include "gcc-plugin/lower/remarks.h"

#include "gcc-plugin/gimple/statements.h"
#include "gcc-plugin/mapping/implicit-clauses.h"

namespace gangway::plugin {
namespace {

void remark(const gomp_target* region, const std::string& message) {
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

void remark_on_implicit_copies(const gomp_target* region) {
  if (!dump_enabled_p()) return;
  for (tree clause : clauses_of(region)) {
    tree variable = maps_data(clause) ? implicit_variable(clause) : NULL_TREE;
    const std::string name = variable ? name_in_source(variable) : "";
    if (const char* direction = name.empty() ? nullptr : direction_of(clause)) {
      remark(region, "'" + name + "' is implicitly copied " + direction +
                         ", unless it is present: " + size_of(clause));
    }
  }
}

void remark_on_own_threads(const gomp_target* region, const gimple* cause) {
  if (!dump_enabled_p()) return;
  remark(region,
         "region runs on OpenMP's own threads, and not as gang and vector loops, because "
         "of line " +
             std::to_string(LOCATION_LINE(gimple_location(cause))));
}

}  // namespace gangway::plugin
