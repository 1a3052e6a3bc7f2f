// SPDX-License-Identifier: GPL-3.0-or-later
#include "gcc-plugin/front-end/array-destructors.h"

#include "gcc-plugin/front-end/expressions.h"

// Of the C family's front ends, whose header does not go with the others.
struct stmt_tree_s {
  vec<tree, va_gc>* open_lists;
};
[[gnu::weak]] stmt_tree_s* current_stmt_tree();

namespace gangway::plugin {

void give_destructor_a_block(tree variable) {
  if (!flag_openmp || !lang_GNU_CXX() || !current_function_decl || !VAR_P(variable) ||
      TREE_CODE(TREE_TYPE(variable)) != ARRAY_TYPE ||
      !TREE_ADDRESSABLE(strip_array_types(TREE_TYPE(variable))))
    return;
  // Its destructor has ended one list of statements, and opened another for the rest of the scope.
  const vec<tree, va_gc>* lists = current_stmt_tree()->open_lists;
  if (vec_safe_length(lists) < 2) return;
  visit_nodes((*lists)[lists->length() - 2], [](tree node) {
    if (TREE_CODE(node) == BIND_EXPR && !BIND_EXPR_BLOCK(node))
      BIND_EXPR_BLOCK(node) = make_node(BLOCK);
  });
}

}  // namespace gangway::plugin
