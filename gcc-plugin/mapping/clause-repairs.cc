// SPDX-License-Identifier: GPL-3.0-or-later
#include "gcc-plugin/mapping/clause-repairs.h"

#include "gcc-plugin/gimple/structures.h"
#include "gcc-plugin/gimple/usage.h"

namespace gangway::plugin {
namespace {

// Where members overlap, the body goes through their block.  With a member mapped first, libgomp
// would leave out the rest.
void drop_common_members(gomp_target* region, const Usage& usage) {
  remove_clauses(gimple_omp_target_clauses_ptr(region), [&](tree clause) {
    tree variable = named_variable(clause);
    return variable && is_implicit(clause) && is_member(variable) &&
           TREE_CODE(DECL_VALUE_EXPR(variable)) == COMPONENT_REF && !usage.of(variable).mentioned();
  });
}

// With a member's section in a clause, `this` gets a value from mapping its object and then another
// from such a lookup.
void drop_second_values(gomp_target* region) {
  std::unordered_set<tree> mapped;
  std::unordered_set<tree> dropped;
  for (const bool lookups : {false, true}) {
    for (tree data : clauses_of(region)) {
      tree pointer = OMP_CLAUSE_CHAIN(data);
      if (!maps_data(data) || is_lookup(data) != lookups ||
          !is_map(pointer, {GOMP_MAP_FIRSTPRIVATE_POINTER}))
        continue;
      if (!lookups)
        mapped.insert(OMP_CLAUSE_DECL(pointer));
      else if (mapped.contains(OMP_CLAUSE_DECL(pointer)))
        dropped.insert({data, pointer});
    }
  }
  remove_clauses(clause_chain(region), [&](tree clause) { return dropped.contains(clause); });
}

// GCC adds `*this` as if the program had named it, though only some members may be present.
void make_this_implicit(gomp_target* region) {
  for (tree data : clauses_of(region)) {
    tree next = OMP_CLAUSE_CHAIN(data);
    tree pointer = is_map(next, {GOMP_MAP_FIRSTPRIVATE_POINTER}) ? named_variable(next) : NULL_TREE;
    if (is_map(data, {GOMP_MAP_TOFROM}) && pointer && is_this(pointer))
      OMP_CLAUSE_MAP_RUNTIME_IMPLICIT_P(data) = 1;
  }
}

}  // namespace

void repair_region(gomp_target* region) {
  tree first = DECL_ARGUMENTS(current_function_decl);
  if (lang_GNU_Fortran()) {
    drop_common_members(region, Usage(gimple_omp_body(region)));
  } else if (first && DECL_ARTIFICIAL(first) && POINTER_TYPE_P(TREE_TYPE(first))) {
    drop_second_values(region);
    make_this_implicit(region);
  }
}

// The clause gets the same memory by another name.
void repair_update(gimple* statement) {
  if (!is_directive(statement, GF_OMP_TARGET_KIND_OACC_UPDATE)) return;
  for (tree clause : clauses_of(statement)) {
    tree variable = maps_data(clause) ? named_variable(clause) : NULL_TREE;
    if (variable && is_global_var(variable) && is_declared_on_device(variable) &&
        !DECL_HAS_VALUE_EXPR_P(variable)) {
      OMP_CLAUSE_DECL(clause) = build_simple_mem_ref(build_fold_addr_expr(variable));
    }
  }
}

void clear_detached_events(gimple_seq* statements) {
  walk(statements, [](gimple_stmt_iterator& at) {
    tree clause =
        is_a<gomp_task*>(gsi_stmt(at)) ? find_clause(gsi_stmt(at), OMP_CLAUSE_DETACH) : NULL_TREE;
    tree event = clause ? OMP_CLAUSE_DECL(clause) : NULL_TREE;
    if (event && VAR_P(event) && INTEGRAL_TYPE_P(TREE_TYPE(event))) {
      gsi_insert_before_without_update(
          &at, gimple_build_assign(event, build_zero_cst(TREE_TYPE(event))), GSI_SAME_STMT);
    }
    return true;
  });
}

}  // namespace gangway::plugin
