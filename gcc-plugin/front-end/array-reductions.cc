// SPDX-License-Identifier: GPL-3.0-or-later
#include "gcc-plugin/front-end/array-reductions.h"

#include "gcc-plugin/front-end/expansions.h"
#include "gcc-plugin/trees.h"

#include "real.h"

namespace gangway::plugin {
namespace {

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

// In a chain of `.and.` or of `.or.`, all but the operand `flag`; null if that is none of them.
tree without_operand(tree chain, tree_code code, tree flag) {
  if (TREE_CODE(chain) != code) return NULL_TREE;
  tree left = TREE_OPERAND(chain, 0);
  tree right = TREE_OPERAND(chain, 1);
  if (operand_equal_p(left, flag)) return right;
  if (operand_equal_p(right, flag)) return left;
  tree rest = without_operand(left, code, flag);
  return rest ? build2(code, TREE_TYPE(chain), rest, right) : NULL_TREE;
}

// `ok = ok .and. test` becomes `if (.not. test) ok = .false.`, as Fortran may evaluate both sides.
void set_flag_by_test(tree& node) {
  if (TREE_CODE(node) != MODIFY_EXPR) return;
  tree flag = TREE_OPERAND(node, 0);
  tree chain = TREE_OPERAND(node, 1);
  const tree_code code = TREE_CODE(chain);
  const bool is_or = code == TRUTH_OR_EXPR || code == TRUTH_ORIF_EXPR;
  if ((!is_or && code != TRUTH_AND_EXPR && code != TRUTH_ANDIF_EXPR) || TREE_SIDE_EFFECTS(chain) ||
      !DECL_P(INDIRECT_REF_P(flag) ? TREE_OPERAND(flag, 0) : flag))
    return;
  tree test = without_operand(chain, code, flag);
  if (!test) return;
  Block block(EXPR_LOCATION(node));
  block.run_if(is_or ? test : invert_truthvalue(test),
               assignment(flag, constant_boolean_node(is_or, TREE_TYPE(flag))));
  node = block.finish();
}

// `norm2` is `sqrt(sum) * scale`, and rescales its sum at each element that is the largest so far.
// Instead, the elements whose squares might overflow get a second sum, with a fixed scale.
void rewrite_norm(tree scale, tree sum, std::span<tree* const> later) {
  tree* step = nullptr;
  const auto nest = std::ranges::find_if(later, [&](tree* statement) {
    return step = find_node(statement, [&](tree candidate) {
             return TREE_CODE(candidate) == COND_EXPR &&
                    TREE_CODE(COND_EXPR_COND(candidate)) == GT_EXPR &&
                    TREE_OPERAND(COND_EXPR_COND(candidate), 1) == scale;
           });
  });
  if (!step || TREE_CODE(**nest) != BIND_EXPR) return;
  tree type = TREE_TYPE(sum);
  const auto power_of_two = [&](int eighths_of_range) {
    REAL_VALUE_TYPE value;
    real_ldexp(&value, &dconst1, REAL_MODE_FORMAT(TYPE_MODE(type))->emax / 8 * eighths_of_range);
    return build_real(type, value);
  };
  const auto shrunk = [&](tree x) {
    return build1(PAREN_EXPR, type, build2(MULT_EXPR, type, x, power_of_two(-5)));
  };
  const auto add_square = [&](tree total, tree x) {
    return assignment(total,
                      build2(PLUS_EXPR, type, total, build2(MULT_EXPR, type, x, unshare_expr(x))));
  };
  Block block(EXPR_LOCATION(*step));
  tree large = block.variable(type);
  tree element = TREE_OPERAND(COND_EXPR_COND(*step), 0);
  TREE_OPERAND(COND_EXPR_COND(*step), 1) = power_of_two(2);
  COND_EXPR_THEN(*step) = add_square(large, shrunk(element));
  COND_EXPR_ELSE(*step) = add_square(sum, element);
  block.run(assignment(large, build_zero_cst(type)));
  block.run(**nest);
  tree has_large = build2(NE_EXPR, boolean_type_node, large, build_zero_cst(type));
  block.run_if(has_large, assignment(sum, build2(PLUS_EXPR, type, large, shrunk(shrunk(sum)))));
  block.run_if(has_large, assignment(scale, power_of_two(5)));
  **nest = block.finish();
}

void rewrite_norms(tree node) {
  const Statements all = statements_of(node);
  for (std::size_t i = 0; i + 1 < all.size(); i++)
    if (assigns(*all[i], "scale.") && assigns(*all[i + 1], "val."))
      rewrite_norm(TREE_OPERAND(*all[i], 0), TREE_OPERAND(*all[i + 1], 0),
                   std::span(all).subspan(i));
}

}  // namespace

void rewrite_extremes(tree* root) {
  walk_nodes(root, [](tree& node) {
    rewrite_extreme_of_nest(node);
    rewrite_extreme_of_line(node);
    return true;
  });
}

void rewrite_reductions(tree* root) {
  rewrite_extremes(root);
  walk_nodes(root, [](tree& node) {
    remove_early_exit(node);
    set_flag_by_test(node);
    rewrite_norms(node);
    return true;
  });
}

}  // namespace gangway::plugin
