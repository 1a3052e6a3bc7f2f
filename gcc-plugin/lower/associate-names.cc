// SPDX-License-Identifier: GPL-3.0-or-later
#include "gcc-plugin/lower/associate-names.h"

#include "gcc-plugin/lower/argument-block.h"
#include "gcc-plugin/lower/array-accesses.h"
#include "gcc-plugin/lower/implicit-clauses.h"

namespace gangway::plugin {
namespace {

// Whether another clause is for a component, which then decides what is on the device.
bool names_component(const gimple* directive, tree name) {
  return std::ranges::any_of(clauses_of(directive), [&](tree clause) {
    return OMP_CLAUSE_CODE(clause) == OMP_CLAUSE_MAP && !named_variable(clause) &&
           root_of(OMP_CLAUSE_DECL(clause)) == name;
  });
}

void map_selector(gimple* directive, tree clause, tree name) {
  tree type = TREE_TYPE(TREE_TYPE(name));
  const location_t location = OMP_CLAUSE_LOCATION(clause);
  const bool is_unnamed = is_implicit(clause) || implicit_variable(clause);
  gomp_map_kind kind = GOMP_MAP_TOFROM;
  if (!is_unnamed)
    kind = static_cast<gomp_map_kind>(OMP_CLAUSE_MAP_KIND(clause));
  else if (only_loads_through(gimple_omp_body(directive), name))
    kind = GOMP_MAP_TO;
  tree selector =
      build_map_clause(kind, build_simple_mem_ref(name), TYPE_SIZE_UNIT(type), location);
  OMP_CLAUSE_MAP_RUNTIME_IMPLICIT_P(selector) = is_unnamed;
  remove_clauses(clause_chain(directive), [&](tree other) { return other == clause; });
  // Its components may be attached by the clauses that follow.
  tree* chain = clause_chain(directive);
  if (is_offloaded(directive)) {
    tree pointer = build_map_clause(GOMP_MAP_FIRSTPRIVATE_POINTER, name, size_zero_node, location);
    OMP_CLAUSE_CHAIN(pointer) = std::exchange(*chain, pointer);
  }
  OMP_CLAUSE_CHAIN(selector) = std::exchange(*chain, selector);
}

}  // namespace

// Dummy procedures are the only other variables that gfortran makes firstprivate.
bool is_associate_name(tree variable) {
  if (!lang_GNU_Fortran() || !VAR_P(variable) ||
      lang_hooks.decls.omp_predetermined_sharing(variable) != OMP_CLAUSE_DEFAULT_FIRSTPRIVATE)
    return false;
  return int_size_in_bytes(TREE_TYPE(TREE_TYPE(variable))) > 0;
}

void map_selectors(gimple* statement) {
  if (!is_a<gomp_target*>(statement)) return;
  for (tree clause : clauses_of(statement)) {
    tree name = named_variable(clause);
    if (!name || !is_associate_name(name) || names_component(statement, name)) continue;
    const auto can_stay_private = [&] {
      return ArgumentBlock::fits_slots(TREE_TYPE(TREE_TYPE(name))) &&
             !Usage(gimple_omp_body(statement)).of(name).pointee.written;
    };
    const bool maps_pointer =
        maps_data(clause) || is_map(clause, {GOMP_MAP_RELEASE, GOMP_MAP_DELETE});
    if (maps_pointer || (is_implicit(clause) && !can_stay_private()))
      map_selector(statement, clause, name);
  }
}

}  // namespace gangway::plugin
