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
    if (!is_directive(statement, GF_OMP_TARGET_KIND_EXIT_DATA) &&
        !is_directive(statement, GF_OMP_TARGET_KIND_OACC_EXIT_DATA))
      return;
    variables.merge(named_variables(gimple_omp_target_clauses(statement)));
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

bool is_of_main_program(tree variable) {
  tree host = lives_in_frame(variable) ? decl_function_context(current_function_decl) : NULL_TREE;
  return symbol_name(host ?: current_function_decl) == "MAIN__";
}

// So would the descriptor of a local pointer, if its procedure leaves the target on the device.
void drop_local_descriptors(gimple* enter, const VariableSet& exiting) {
  VariableSet pointers;
  remove_clauses(clause_chain(enter), [&](tree clause) {
    tree variable = is_map(clause, {GOMP_MAP_TO_PSET}) ? named_variable(clause) : NULL_TREE;
    if (variable && !is_global_var(variable) && !is_allocatable(variable) &&
        !exiting.contains(variable) && !is_of_main_program(variable)) {
      pointers.insert(variable);
      return true;
    }
    if (!is_map(clause, {GOMP_MAP_POINTER, GOMP_MAP_ALWAYS_POINTER})) return false;
    tree root = root_of(OMP_CLAUSE_DECL(clause));
    return root && is_variable(root) && pointers.contains(root);
  });
}

}  // namespace

void repair_lasting_data(gimple_seq body) {
  if (!lang_GNU_Fortran()) return;
  const VariableSet exiting = exiting_variables(body);
  for_each_statement(body, [&](gimple* directive) {
    const bool enters = is_directive(directive, GF_OMP_TARGET_KIND_ENTER_DATA) ||
                        is_directive(directive, GF_OMP_TARGET_KIND_OACC_ENTER_DATA);
    if (enters || is_directive(directive, GF_OMP_TARGET_KIND_OACC_EXIT_DATA))
      drop_argument_pointers(directive);
    if (enters) drop_local_descriptors(directive, exiting);
  });
}

}  // namespace gangway::plugin
