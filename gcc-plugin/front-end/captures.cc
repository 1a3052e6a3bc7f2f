// SPDX-License-Identifier: GPL-3.0-or-later
#include "gcc-plugin/front-end/captures.h"

#include "gcc-plugin/front-end/expressions.h"
#include "gcc-plugin/gimple/structures.h"

namespace gangway::plugin {
namespace {

std::set<unsigned> disguised;

// With a space in it, no user can write this attribute.
constexpr const char* mapped_attribute = "gangway mapped";

// The member by which a closure refers to a variable that is no pointer; null if none does.
tree reference_to(tree variable, tree closure_type) {
  const std::string name = "__" + name_in_source(variable);
  for (tree field = TYPE_FIELDS(closure_type); field; field = DECL_CHAIN(field)) {
    if (TREE_CODE(field) == FIELD_DECL && name_in_source(field) == name &&
        TREE_CODE(TREE_TYPE(field)) == REFERENCE_TYPE &&
        !POINTER_TYPE_P(TREE_TYPE(TREE_TYPE(field))))
      return field;
  }
  return NULL_TREE;
}

}  // namespace

bool is_lambda(tree function) {
  return function && TREE_CODE(TREE_TYPE(function)) == METHOD_TYPE &&
         is_closure(DECL_CONTEXT(function));
}

// No plugin event comes as a lambda's body starts.
void disguise_lambdas() {
  static const auto set_current_function = targetm.set_current_function;
  targetm.set_current_function = [](tree function) {
    if (function && DECL_LAMBDA_FUNCTION_P(function) && DECL_INITIAL(function) == error_mark_node) {
      DECL_SET_LAMBDA_FUNCTION(function, false);
      disguised.insert(DECL_UID(function));
    }
    set_current_function(function);
  };
}

void end_disguise(tree function) {
  if (disguised.erase(DECL_UID(function))) DECL_SET_LAMBDA_FUNCTION(function, true);
}

void show_clauses_to_lambdas(tree data) {
  std::unordered_set<tree> closure_types;
  visit_nodes(OMP_BODY(data), [&](tree node) {
    if ((VAR_P(node) || TREE_CODE(node) == CONSTRUCTOR) && is_closure(TREE_TYPE(node)))
      closure_types.insert(TREE_TYPE(node));
  });
  for (tree clause : clauses_in(OMP_CLAUSES(data))) {
    tree variable = named_variable(clause);
    for (tree type : closure_types)
      if (tree field = variable ? reference_to(variable, type) : NULL_TREE)
        add_attribute(field, mapped_attribute);
  }
}

bool is_mapped_around_lambda(tree variable) {
  for (tree function = current_function_decl; is_lambda(function);
       function = decl_function_context(function)) {
    tree field = reference_to(variable, DECL_CONTEXT(function));
    if (!field || has_attribute(field, mapped_attribute)) return field != NULL_TREE;
  }
  return false;
}

}  // namespace gangway::plugin
