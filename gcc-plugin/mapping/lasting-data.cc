// SPDX-License-Identifier: GPL-3.0-or-later
#include "gcc-plugin/mapping/lasting-data.h"

#include "gcc-plugin/gimple/clauses.h"
#include "gcc-plugin/gimple/statements.h"
#include "gcc-plugin/gimple/structures.h"
#include "gcc-plugin/trees.h"

namespace gangway::plugin {
namespace {

// The variables that an `exit data` names.
VariableSet exiting_variables(gimple_seq body) {
  VariableSet variables;
  for_each_statement(body, [&](gimple* statement) {
    const int kind = is_a<gomp_target*>(statement) ? gimple_omp_target_kind(statement) : -1;
    if (kind != GF_OMP_TARGET_KIND_EXIT_DATA && kind != GF_OMP_TARGET_KIND_OACC_EXIT_DATA) return;
    for (tree clause : clauses_of(statement))
      if (tree variable = named_variable(clause)) variables.insert(variable);
  });
  return variables;
}

// GCC also maps the word of the stack that leads to a dummy argument.  That would stay mapped after
// the return, and make some later variable in its place seem present.
void drop_argument_pointers(gimple* directive) {
  remove_clauses(clause_chain(directive), [](tree clause) {
    tree pointer = is_map(clause, {GOMP_MAP_POINTER}) ? named_variable(clause) : NULL_TREE;
    return pointer && !is_global_var(pointer) && omp_privatize_by_reference(pointer);
  });
}

// So would the descriptor of a local pointer, if its procedure leaves the target on the device.
void drop_local_descriptors(gimple* enter, const VariableSet& exiting) {
  if (symbol_name(current_function_decl) == "MAIN__") return;
  VariableSet pointers;
  remove_clauses(clause_chain(enter), [&](tree clause) {
    tree variable = is_map(clause, {GOMP_MAP_TO_PSET}) ? named_variable(clause) : NULL_TREE;
    if (variable && !is_global_var(variable) && !is_allocatable(variable) &&
        !exiting.contains(variable)) {
      pointers.insert(variable);
      return true;
    }
    if (!is_map(clause, {GOMP_MAP_POINTER, GOMP_MAP_ALWAYS_POINTER})) return false;
    tree root = root_of(OMP_CLAUSE_DECL(clause));
    return root && is_variable(root) && pointers.contains(root);
  });
}

// GCC writes `alloc` for the descriptor of a component, which leaves its structure mapped for good.
void release_descriptors(const gimple* exit) {
  for (tree clause : clauses_of(exit)) {
    if (is_map(clause, {GOMP_MAP_ALLOC}) && TREE_CODE(OMP_CLAUSE_DECL(clause)) == COMPONENT_REF)
      OMP_CLAUSE_SET_MAP_KIND(clause, GOMP_MAP_RELEASE);
  }
}

// libgomp 12 enters a component's pointer without its target, and stores rubbish.  It does better
// for `target data`, so this gives an empty one to follow the directive; null if there is no need.
gimple* set_component_pointers(gimple* enter) {
  std::vector<tree> clauses;
  for (tree data : clauses_of(enter)) {
    tree pointer = OMP_CLAUSE_CHAIN(data);
    if (!maps_data(data) || !is_map(pointer, {GOMP_MAP_ALWAYS_POINTER})) continue;
    clauses.push_back(build_map_clause(GOMP_MAP_ALLOC, unshare_expr(OMP_CLAUSE_DECL(data)),
                                       OMP_CLAUSE_SIZE(data), OMP_CLAUSE_LOCATION(data)));
    clauses.push_back(pointer);
  }
  if (clauses.empty()) return nullptr;
  remove_clauses(clause_chain(enter), [&](tree clause) {
    return OMP_CLAUSE_CODE(clause) == OMP_CLAUSE_NOWAIT || std::ranges::count(clauses, clause) != 0;
  });
  for (const omp_clause_code code : {OMP_CLAUSE_IF, OMP_CLAUSE_DEVICE})
    if (tree clause = find_clause(enter, code)) clauses.push_back(copy_node(clause));
  gcall* end = gimple_build_call(builtin_decl_explicit(BUILT_IN_GOMP_TARGET_END_DATA), 0);
  gimple* data = gimple_build_omp_target(end, GF_OMP_TARGET_KIND_DATA, NULL_TREE);
  gimple_set_location(data, gimple_location(enter));
  for (tree clause : clauses) append_clause(data, clause);
  return data;
}

}  // namespace

void repair_lasting_data(gimple_seq* body) {
  if (!lang_GNU_Fortran()) return;
  const VariableSet exiting = exiting_variables(*body);
  walk(body, [&](gimple_stmt_iterator& at) {
    gimple* directive = gsi_stmt(at);
    if (!is_a<gomp_target*>(directive) || gimple_omp_body(directive)) return true;
    const int kind = gimple_omp_target_kind(directive);
    const bool enters =
        kind == GF_OMP_TARGET_KIND_ENTER_DATA || kind == GF_OMP_TARGET_KIND_OACC_ENTER_DATA;
    if (enters || kind == GF_OMP_TARGET_KIND_OACC_EXIT_DATA) drop_argument_pointers(directive);
    if (enters) drop_local_descriptors(directive, exiting);
    if (kind == GF_OMP_TARGET_KIND_EXIT_DATA) release_descriptors(directive);
    if (gimple* data =
            kind == GF_OMP_TARGET_KIND_ENTER_DATA ? set_component_pointers(directive) : nullptr)
      gsi_insert_after_without_update(&at, data, GSI_SAME_STMT);
    return false;
  });
}

}  // namespace gangway::plugin
