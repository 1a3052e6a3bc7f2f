// SPDX-License-Identifier: GPL-3.0-or-later
#include "gcc-plugin/mapping/frame-variables.h"

#include "gcc-plugin/gimple/structures.h"

namespace gangway::plugin {
namespace {

// Where an operand goes through a frame; or else its root.
tree* place_in(tree* operand) {
  while (EXPR_P(*operand) && !is_in_frame(*operand)) operand = &TREE_OPERAND(*operand, 0);
  return operand;
}

// The local variable, in a scope or one inside it, that `variable` stands for; null if none.
tree original_of(tree variable, tree scope) {
  for (tree other = BLOCK_VARS(scope); other; other = DECL_CHAIN(other)) {
    if (VAR_P(other) && DECL_LANG_SPECIFIC(other) && DECL_NAME(other) == DECL_NAME(variable) &&
        DECL_SOURCE_LOCATION(other) == DECL_SOURCE_LOCATION(variable))
      return other;
  }
  for (tree inner = BLOCK_SUBBLOCKS(scope); inner; inner = BLOCK_CHAIN(inner))
    if (tree original = original_of(variable, inner)) return original;
  return NULL_TREE;
}

}  // namespace

tree place_of(tree operand) {
  tree variable = root_of(operand);
  return variable && VAR_P(variable) && DECL_HAS_VALUE_EXPR_P(variable) ? DECL_VALUE_EXPR(variable)
                                                                        : operand;
}

tree member_of(tree operand) {
  if (!root_of(operand)) return NULL_TREE;
  tree place = *place_in(&operand);
  return is_in_frame(place) ? TREE_OPERAND(place, 1) : NULL_TREE;
}

void restore_frame_variables(gimple_seq body) {
  if (!lang_GNU_Fortran()) return;
  tree host = decl_function_context(current_function_decl) ?: current_function_decl;
  for (tree variable : declared_variables(body)) {
    tree type = TREE_TYPE(variable);
    if (!lives_in_frame(variable) || !DECL_NAME(variable) || TREE_CODE(type) != POINTER_TYPE)
      continue;
    if (TREE_CODE(TREE_TYPE(type)) == ARRAY_TYPE) {
      // What the original knows would lead to the host's parameters.  This has the same effect.
      DECL_ARTIFICIAL(variable) = 0;
    } else if (tree original = original_of(variable, DECL_INITIAL(host))) {
      DECL_LANG_SPECIFIC(variable) = DECL_LANG_SPECIFIC(original);
      DECL_LANG_FLAG_7(variable) = DECL_LANG_FLAG_7(original);  // an associate name
    }
  }
}

void replace_in_frame(gimple_seq statements, tree place, tree replacement) {
  const auto replace = [&](tree& operand) {
    if (member_of(DECL_P(replacement) ? place_of(operand) : operand) != TREE_OPERAND(place, 1))
      return false;
    operand = unshare_expr(operand);
    *place_in(&operand) = unshare_expr(replacement);
    if (TREE_CODE(operand) == ADDR_EXPR) recompute_tree_invariant_for_addr_expr(operand);
    return true;
  };
  for_each_statement(statements, [&](gimple* statement) {
    for (tree& operand : operands_of(statement))
      if (replace(operand)) refresh_rhs_code(statement);
    for (tree clause : clauses_of(statement))
      if (omp_clause_num_ops[OMP_CLAUSE_CODE(clause)] > 0) replace(OMP_CLAUSE_OPERAND(clause, 0));
  });
}

void repair_device_addresses(gimple_seq* body) {
  emit_before_directives(body, [](Emitter& host, gomp_target* directive) {
    for (tree clause : clauses_of(directive)) {
      const omp_clause_code code = OMP_CLAUSE_CODE(clause);
      if ((code != OMP_CLAUSE_USE_DEVICE_PTR && code != OMP_CLAUSE_USE_DEVICE_ADDR) ||
          !lives_in_frame(OMP_CLAUSE_DECL(clause)))
        continue;
      tree& variable = OMP_CLAUSE_DECL(clause);
      tree place = DECL_VALUE_EXPR(variable);
      // GCC would copy the descriptor from the variable, which has no storage.
      if (has_descriptor(variable)) {
        tree copy = create_tmp_var(TREE_TYPE(variable), get_name(variable));
        TREE_ADDRESSABLE(copy) = !POINTER_TYPE_P(TREE_TYPE(copy));
        DECL_ARTIFICIAL(copy) = 0;
        host.assign(copy, place);
        variable = copy;
      }
      replace_in_frame(gimple_omp_body(directive), place, variable);
    }
  });
}

}  // namespace gangway::plugin
