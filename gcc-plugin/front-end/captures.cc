// SPDX-License-Identifier: GPL-3.0-or-later
#include "gcc-plugin/front-end/captures.h"

#include "gcc-plugin/front-end/expressions.h"
#include "gcc-plugin/gimple/structures.h"

namespace gangway::plugin {
namespace {

bool is_lambda(tree function) {
  return function && TREE_CODE(TREE_TYPE(function)) == METHOD_TYPE &&
         is_closure(DECL_CONTEXT(function));
}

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

class Captures {
 public:
  explicit Captures(tree closure) : closure_(closure) {}

  void bypass(tree* body) {
    find_plain_copies(*body);
    replace_in(body);
    prologue_.run(build2(TRY_FINALLY_EXPR, void_type_node, *body, epilogue_));
    *body = prologue_.finish();
    BIND_EXPR_BLOCK(*body) = NULL_TREE;  // the function's own scope has to be the outermost
  }

 private:
  // The front end's variable for a member of the closure, which has no storage.
  [[nodiscard]] bool is_proxy(tree node) const {
    tree value = VAR_P(node) && DECL_HAS_VALUE_EXPR_P(node) ? DECL_VALUE_EXPR(node) : NULL_TREE;
    return find_node(&value, [&](tree part) { return part == closure_; });
  }

  [[nodiscard]] bool is_copy(tree node) const {
    return is_proxy(node) && TREE_CODE(TREE_TYPE(node)) != REFERENCE_TYPE && !is_this(node);
  }

  // A copy gets a reference, so that it keeps its address.
  [[nodiscard]] bool needs_reference(tree node) const {
    return is_copy(node) && !plain_copies_.contains(node);
  }

  // A loop's variable cannot be a reference, and nor can an item of `deviceptr`.
  void find_plain_copies(tree body) {
    visit_nodes(body, [&](tree node) {
      if (TREE_CODE(node) == OMP_CLAUSE && is_map(node, {GOMP_MAP_FORCE_DEVICEPTR}))
        plain_copies_.insert(OMP_CLAUSE_DECL(node));
      const bool is_loop = TREE_CODE(node) >= OMP_FOR && TREE_CODE(node) <= OACC_LOOP;
      tree starts = is_loop ? OMP_FOR_INIT(node) : NULL_TREE;
      for (int i = 0; starts && i < TREE_VEC_LENGTH(starts); i++)
        plain_copies_.insert(TREE_OPERAND(TREE_VEC_ELT(starts, i), 0));
    });
  }

  tree variable_for(tree proxy) {
    tree& variable = variables_[proxy];
    if (variable) return variable;
    tree member = DECL_VALUE_EXPR(proxy);
    const bool refers = needs_reference(proxy);
    variable =
        prologue_.variable(refers ? build_reference_type(TREE_TYPE(proxy)) : TREE_TYPE(proxy));
    DECL_NAME(variable) = is_this(proxy) ? get_identifier(captured_this) : DECL_NAME(proxy);
    DECL_SOURCE_LOCATION(variable) = DECL_SOURCE_LOCATION(proxy);
    DECL_ARTIFICIAL(variable) = is_this(proxy);
    TREE_ADDRESSABLE(variable) = is_copy(proxy) && !refers && TREE_ADDRESSABLE(proxy);
    prologue_.run(
        assignment(variable, unshare_expr(refers ? build_fold_addr_expr(member) : member)));
    if (is_copy(proxy) && !refers && !TYPE_READONLY(TREE_TYPE(proxy)))
      append_to_statement_list(assignment(unshare_expr(member), variable), &epilogue_);
    return variable;
  }

  // Gives a clause on a copy the form that the front end has for references.
  void refer_to_copy(tree clause) {
    const omp_clause_code code = OMP_CLAUSE_CODE(clause);
    tree proxy = named_variable(clause);
    if (!proxy || !needs_reference(proxy)) return;
    tree reference = variable_for(proxy);
    const bool is_about_data =
        code == OMP_CLAUSE_MAP || code == OMP_CLAUSE_TO || code == OMP_CLAUSE_FROM;
    if (!is_about_data || is_map(clause, {GOMP_MAP_FIRSTPRIVATE_POINTER, GOMP_MAP_ATTACH_DETACH})) {
      OMP_CLAUSE_DECL(clause) = reference;
      return;
    }
    OMP_CLAUSE_DECL(clause) = build_simple_mem_ref(reference);
    if (is_map(clause, {GOMP_MAP_ATTACH, GOMP_MAP_DETACH})) return;
    OMP_CLAUSE_SIZE(clause) = TYPE_SIZE_UNIT(TREE_TYPE(proxy));
    if (code == OMP_CLAUSE_MAP) {
      insert_clause_after(clause, build_map_clause(GOMP_MAP_FIRSTPRIVATE_REFERENCE, reference,
                                                   size_zero_node, OMP_CLAUSE_LOCATION(clause)));
    }
  }

  void replace_in(tree* root) {
    walk_nodes(root, [&](tree& node) {
      if (is_proxy(node)) {
        node = needs_reference(node) ? build1(INDIRECT_REF, TREE_TYPE(node), variable_for(node))
                                     : variable_for(node);
        return false;
      }
      if (visited_.add(node)) return false;
      // Such is a member of *this that a clause makes private.
      if (VAR_P(node) && DECL_HAS_VALUE_EXPR_P(node)) {
        tree value = DECL_VALUE_EXPR(node);
        replace_in(&value);
        SET_DECL_VALUE_EXPR(node, value);
      }
      if (TREE_CODE(node) == OMP_CLAUSE) refer_to_copy(node);
      return TREE_CODE(node) != DECL_EXPR;
    });
  }

  tree closure_;
  Block prologue_{UNKNOWN_LOCATION};
  tree epilogue_ = alloc_stmt_list();
  std::unordered_set<tree> plain_copies_;
  std::unordered_map<tree, tree> variables_;  // by proxy
  hash_set<tree> visited_;
};

}  // namespace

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

void bypass_closure(tree function) {
  if (is_lambda(function) && find_node(&DECL_SAVED_TREE(function), is_device_directive))
    Captures(DECL_ARGUMENTS(function)).bypass(&DECL_SAVED_TREE(function));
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
