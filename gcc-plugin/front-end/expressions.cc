// SPDX-License-Identifier: GPL-3.0-or-later
#include "gcc-plugin/front-end/expressions.h"

#include "gcc-plugin/gimple/clauses.h"

namespace gangway::plugin {

void walk_nodes(tree* root, std::function<bool(tree&)> visit) {
  const auto step = [](tree* node, int* walk_inside, void* data) {
    *walk_inside = !TYPE_P(*node) && (*static_cast<decltype(visit)*>(data))(*node);
    return NULL_TREE;
  };
  walk_tree_1(root, step, &visit, nullptr, nullptr);
}

tree new_variable(tree type) {
  tree variable = create_tmp_var_raw(type);
  DECL_CONTEXT(variable) = current_function_decl;
  return variable;
}

tree bind(tree variables, tree body) {
  tree result = build3(BIND_EXPR, void_type_node, variables, body, make_node(BLOCK));
  TREE_SIDE_EFFECTS(result) = 1;
  return result;
}

tree build_directive(tree_code code, const std::vector<tree>& clauses, location_t location) {
  tree directive = make_node(code);
  TREE_TYPE(directive) = void_type_node;
  SET_EXPR_LOCATION(directive, location);
  *clause_chain(directive) = chain_of(clauses);
  return directive;
}

void Block::run(tree statement) {
  if (CAN_HAVE_LOCATION_P(statement) && !EXPR_HAS_LOCATION(statement))
    SET_EXPR_LOCATION(statement, location_);
  append_to_statement_list_force(statement, &statements_);
}

void Block::run_if(tree condition, tree statement) {
  run(build3(COND_EXPR, void_type_node, unshare_expr(condition), statement,
             build_empty_stmt(location_)));
}

tree Block::value(tree expression) {
  if (CONSTANT_CLASS_P(expression)) return expression;
  tree variable = new_variable(TYPE_MAIN_VARIANT(TREE_TYPE(expression)));
  DECL_CHAIN(variable) = std::exchange(variables_, variable);
  run(build2(MODIFY_EXPR, void_type_node, variable, unshare_expr(expression)));
  return variable;
}

}  // namespace gangway::plugin
