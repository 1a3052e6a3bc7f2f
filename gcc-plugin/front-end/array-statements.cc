// SPDX-License-Identifier: GPL-3.0-or-later
// The expansions are known by gfortran's variables, whose names hold a dot as no user's can.
#include "gcc-plugin/front-end/array-statements.h"

#include "gcc-plugin/front-end/expressions.h"
#include "gcc-plugin/gimple/structures.h"
#include "gcc-plugin/trees.h"

namespace gangway::plugin {
namespace {

bool is_named(tree node, std::string_view prefix) {
  return VAR_P(node) && DECL_NAME(node) &&
         std::string_view(IDENTIFIER_POINTER(DECL_NAME(node))).starts_with(prefix);
}

bool assigns(tree statement, std::string_view prefix) {
  return TREE_CODE(statement) == MODIFY_EXPR && is_named(TREE_OPERAND(statement, 0), prefix);
}

tree assignment(tree variable, tree value) {
  return build2(MODIFY_EXPR, void_type_node, variable, fold_convert(TREE_TYPE(variable), value));
}

tree nothing() { return build_empty_stmt(UNKNOWN_LOCATION); }

// The place of the first node that `is_wanted`, or null.
tree* find_node(tree* root, const std::function<bool(tree)>& is_wanted) {
  tree* found = nullptr;
  walk_nodes(root, [&](tree& node) {
    if (!found && is_wanted(node)) found = &node;
    return !found;
  });
  return found;
}

using Statements = std::vector<tree*>;

Statements statements_of(tree list) {
  Statements result;
  if (TREE_CODE(list) == STATEMENT_LIST)
    for (auto at = tsi_start(list); !tsi_end_p(at); tsi_next(&at))
      result.push_back(tsi_stmt_ptr(at));
  return result;
}

// `if (x >= limit)` for `maxval`, which is how it looks for the first element that is no NaN.
bool looks_for_number(tree node) {
  if (TREE_CODE(node) != COND_EXPR) return false;
  tree test = COND_EXPR_COND(node);
  return (TREE_CODE(test) == GE_EXPR || TREE_CODE(test) == LE_EXPR) &&
         is_named(TREE_OPERAND(test, 1), "limit.");
}

// Makes that `if` two reductions, which serve for all the later elements too.
void reduce_element(tree& search, tree has_number) {
  tree test = COND_EXPR_COND(search);
  tree limit = TREE_OPERAND(test, 1);
  Block block(EXPR_LOCATION(search));
  tree element = block.value(TREE_OPERAND(test, 0));
  block.run_if(build2(EQ_EXPR, TREE_TYPE(test), element, element),
               assignment(has_number, boolean_true_node));
  block.run_if(
      build2(TREE_CODE(test) == GE_EXPR ? GT_EXPR : LT_EXPR, TREE_TYPE(test), element, limit),
      assignment(limit, element));
  search = block.finish();
}

// For several dimensions: `if (fast) compare; else search`, in one nest.
void rewrite_extreme_of_nest(tree& node) {
  if (TREE_CODE(node) != COND_EXPR || !is_named(COND_EXPR_COND(node), "fast.")) return;
  tree* search = find_node(&COND_EXPR_ELSE(node), looks_for_number);
  if (!search) return;
  reduce_element(*search, COND_EXPR_COND(node));
  node = COND_EXPR_ELSE(node);
}

// For one: a loop that searches, `limit = what no number gives`, the label to which the search
// jumps, and a loop that compares.
void rewrite_extreme_of_line(tree& node) {
  const Statements all = statements_of(node);
  const auto fallback = std::ranges::adjacent_find(all, [](const tree* a, const tree* b) {
    return assigns(*a, "limit.") && TREE_CODE(*b) == LABEL_EXPR;
  });
  if (fallback == all.end()) return;
  tree* search = find_node(&node, [&](tree candidate) {
    return looks_for_number(candidate) && TREE_CODE(COND_EXPR_THEN(candidate)) == GOTO_EXPR &&
           GOTO_DESTINATION(COND_EXPR_THEN(candidate)) == LABEL_EXPR_LABEL(*fallback[1]);
  });
  const auto second_loop =
      std::find_if(fallback, all.end(), [](const tree* s) { return TREE_CODE(*s) == LOOP_EXPR; });
  if (!search || second_loop == all.end()) return;
  tree has_number = new_variable(boolean_type_node);
  Block block(EXPR_LOCATION(*search));
  reduce_element(*search, has_number);
  **fallback = build3(COND_EXPR, void_type_node, has_number, nothing(), **fallback);
  **second_loop = nothing();
  block.run(assignment(has_number, boolean_false_node));
  block.run(node);
  node = bind(has_number, block.finish());
}

// `any` and `all` set their result and leave the loop, where they may as well go on.
void remove_early_exit(tree node) {
  const Statements all = statements_of(node);
  if (all.size() == 2 && assigns(*all[0], "test.") && TREE_CODE(*all[1]) == GOTO_EXPR)
    *all[1] = nothing();
}

bool calls(tree node, built_in_function builtin) {
  tree call = tree_strip_nop_conversions(node);
  tree callee = TREE_CODE(call) == CALL_EXPR ? get_callee_fndecl(call) : NULL_TREE;
  return callee && fndecl_built_in_p(callee, builtin);
}

// The descriptor in `descriptor.data`, or null.
tree owner_of_data(tree node) {
  tree place = tree_strip_nop_conversions(node);
  const bool is_data = TREE_CODE(place) == COMPONENT_REF &&
                       is_descriptor(TREE_TYPE(TREE_OPERAND(place, 0))) &&
                       TREE_OPERAND(place, 1) == TYPE_FIELDS(TREE_TYPE(TREE_OPERAND(place, 0)));
  return is_data ? TREE_OPERAND(place, 0) : NULL_TREE;
}

tree bytes_in(tree descriptor) {
  tree bytes = fold_convert(sizetype, element_bytes_of(descriptor));
  for (const auto& [stride, lower, upper] : dimensions_of(descriptor)) {
    tree type = TREE_TYPE(upper);
    tree extent = fold_build2(PLUS_EXPR, type, fold_build2(MINUS_EXPR, type, upper, lower),
                              build_one_cst(type));
    extent = fold_build2(MAX_EXPR, type, extent, build_zero_cst(type));
    bytes = fold_build2(MULT_EXPR, sizetype, bytes, fold_convert(sizetype, extent));
  }
  return bytes;
}

// `a = cshift(b, 1)` lets the library allocate the result, and goes on with
//
//   differs = a.data == 0; free(a.data); a.data = result.data; if (!differs) compare the shapes
//
// But `a` may be the host's, so a result of the same shape is copied into it.
void keep_storage(tree node) {
  const Statements all = statements_of(node);
  for (std::size_t i = 1; i + 2 < all.size(); i++) {
    tree takes_result = *all[i + 1];
    tree compares = *all[i + 2];
    if (!calls(*all[i], BUILT_IN_FREE) || TREE_CODE(takes_result) != MODIFY_EXPR ||
        TREE_CODE(compares) != COND_EXPR || TREE_CODE(*all[i - 1]) != MODIFY_EXPR ||
        TREE_OPERAND(*all[i - 1], 0) != COND_EXPR_COND(compares))
      continue;
    tree array = owner_of_data(TREE_OPERAND(takes_result, 0));
    tree result = owner_of_data(TREE_OPERAND(takes_result, 1));
    if (!array || !result || !VAR_P(result) || !DECL_ARTIFICIAL(result)) continue;
    Block replace(EXPR_LOCATION(takes_result));
    replace.run(*all[i]);
    replace.run(takes_result);
    Block copy(EXPR_LOCATION(takes_result));
    copy.run(build_call_expr(builtin_decl_explicit(BUILT_IN_MEMCPY), 3,
                             data_of(unshare_expr(array)), data_of(result), bytes_in(result)));
    copy.run(build_call_expr(builtin_decl_explicit(BUILT_IN_FREE), 1, data_of(result)));
    *all[i] = nothing();
    *all[i + 1] = compares;
    *all[i + 2] = build3(COND_EXPR, void_type_node, COND_EXPR_COND(compares), replace.finish(),
                         copy.finish());
  }
}

// In `descriptor.data = realloc(...)`, the variable that holds the descriptor.
tree reallocated_variable(tree node) {
  if (TREE_CODE(node) != MODIFY_EXPR || !calls(TREE_OPERAND(node, 1), BUILT_IN_REALLOC))
    return NULL_TREE;
  tree place = owner_of_data(TREE_OPERAND(node, 0));
  if (!place) return NULL_TREE;
  while (TREE_CODE(place) == COMPONENT_REF || INDIRECT_REF_P(place) || CONVERT_EXPR_P(place))
    place = TREE_OPERAND(place, 0);
  return DECL_P(place) && !DECL_ARTIFICIAL(place) ? place : NULL_TREE;
}

tree runtime_error(location_t location, const std::string& message) {
  const auto literal = [](const std::string& text) {
    return build_string_literal(text.size() + 1, text.c_str());
  };
  tree function = build_fn_decl(
      "_gfortran_runtime_error_at",
      build_varargs_function_type_list(void_type_node, ptr_type_node, ptr_type_node, NULL_TREE));
  TREE_THIS_VOLATILE(function) = 1;
  const std::string place =
      "At line " + std::to_string(LOCATION_LINE(location)) + " of file " + LOCATION_FILE(location);
  return build_call_expr_loc(location, function, 2, literal(place), literal(message));
}

class KernelsRegion {
 public:
  explicit KernelsRegion(tree directive) : directive_(directive) {}

  void rewrite() {
    walk_nodes(&OMP_BODY(directive_), [&](tree& node) {
      note_own_variables(node);
      remove_early_exit(node);
      forbid_reallocation(node);
      return true;
    });
  }

 private:
  void note_own_variables(tree node) {
    if (TREE_CODE(node) == BIND_EXPR)
      for (tree variable = BIND_EXPR_VARS(node); variable; variable = DECL_CHAIN(variable))
        own_.insert(variable);
    if (TREE_CODE(node) == OACC_LOOP)
      for (tree clause = OMP_FOR_CLAUSES(node); clause; clause = OMP_CLAUSE_CHAIN(clause))
        if (OMP_CLAUSE_CODE(clause) == OMP_CLAUSE_PRIVATE) own_.insert(OMP_CLAUSE_DECL(clause));
  }

  // An assignment to a whole allocatable array has tests of its shape, then `goto done; differs:
  // reallocate; done:`.  The device cannot do that to an array of the host's, and while it might,
  // no bound or address is known ahead.
  void forbid_reallocation(tree node) const {
    const Statements all = statements_of(node);
    const auto skip = std::ranges::adjacent_find(all, [&](const tree* a, const tree* b) {
      return TREE_CODE(*a) == GOTO_EXPR && TREE_CODE(*b) == LABEL_EXPR &&
             TREE_CODE(*all.back()) == LABEL_EXPR && DECL_ARTIFICIAL(GOTO_DESTINATION(*a)) &&
             GOTO_DESTINATION(*a) == LABEL_EXPR_LABEL(*all.back());
    });
    if (skip == all.end() || skip + 2 == all.end()) return;
    const std::span reallocation(skip + 2, all.end() - 1);
    for (tree* statement : reallocation) {
      const tree* growth = find_node(statement, reallocated_variable);
      if (!growth || own_.contains(reallocated_variable(*growth))) continue;
      tree error =
          runtime_error(EXPR_LOC_OR_LOC(*growth, EXPR_LOCATION(directive_)),
                        std::string("An assignment in a kernels region cannot allocate '") +
                            IDENTIFIER_POINTER(DECL_NAME(reallocated_variable(*growth))) +
                            "' or change its shape");
      for (tree* other : reallocation) *other = other == statement ? error : nothing();
      return;
    }
  }

  tree directive_;
  std::set<tree> own_;
};

void rewrite_extremes(tree* root) {
  walk_nodes(root, [](tree& node) {
    rewrite_extreme_of_nest(node);
    rewrite_extreme_of_line(node);
    return true;
  });
}

}  // namespace

void rewrite_array_statements(tree* body, bool has_plain_loops) {
  if (has_plain_loops) rewrite_extremes(body);
  const auto keep_all_storage = [](tree* root) {
    walk_nodes(root, [](tree& node) { return keep_storage(node), true; });
  };
  if (has_attribute(current_function_decl, "omp declare target")) keep_all_storage(body);
  walk_nodes(body, [&](tree& node) {
    const tree_code code = TREE_CODE(node);
    if (code == OACC_PARALLEL || code == OACC_SERIAL || code == OACC_KERNELS || code == OMP_TARGET)
      keep_all_storage(&OMP_BODY(node));
    if (code != OACC_KERNELS) return true;
    rewrite_extremes(&OMP_BODY(node));
    KernelsRegion(node).rewrite();
    return false;
  });
}

}  // namespace gangway::plugin
