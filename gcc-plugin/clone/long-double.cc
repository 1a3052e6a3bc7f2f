// SPDX-License-Identifier: GPL-3.0-or-later
#include "gcc-plugin/clone/long-double.h"

#include "gimplify-me.h"

namespace gangway::plugin {
namespace {

gassign* assignment_of(tree value) {
  return TREE_CODE(value) == SSA_NAME ? dyn_cast<gassign*>(SSA_NAME_DEF_STMT(value)) : nullptr;
}

// The same number in a narrower type, or null if that may not hold it.
tree narrowed(tree value, tree type) {
  if (TREE_CODE(value) == REAL_CST)
    return exact_real_truncate(TYPE_MODE(type), TREE_REAL_CST_PTR(value))
               ? fold_convert(type, value)
               : NULL_TREE;
  const gassign* widening = assignment_of(value);
  if (!widening || !CONVERT_EXPR_CODE_P(gimple_assign_rhs_code(widening))) return NULL_TREE;
  tree source = gimple_assign_rhs1(widening);
  return TYPE_PRECISION(TREE_TYPE(source)) <= TYPE_PRECISION(type) ? fold_convert(type, source)
                                                                   : NULL_TREE;
}

void narrow(gassign* rounding) {
  if (!CONVERT_EXPR_CODE_P(gimple_assign_rhs_code(rounding))) return;
  tree type = TREE_TYPE(gimple_assign_lhs(rounding));
  tree wide = gimple_assign_rhs1(rounding);
  const gassign* operation = assignment_of(wide);
  if (!operation || TYPE_MODE(TREE_TYPE(wide)) != TYPE_MODE(long_double_type_node) ||
      TYPE_PRECISION(type) > TYPE_PRECISION(double_type_node))
    return;
  const tree_code code = gimple_assign_rhs_code(operation);
  if (code != PLUS_EXPR && code != MINUS_EXPR && code != MULT_EXPR && code != RDIV_EXPR) return;
  tree a = narrowed(gimple_assign_rhs1(operation), double_type_node);
  tree b = narrowed(gimple_assign_rhs2(operation), double_type_node);
  if (!a || !b) return;
  gimple_stmt_iterator at = gsi_for_stmt(rounding);
  tree result = build2(code, double_type_node, a, b);
  gimple_assign_set_rhs1(
      rounding, force_gimple_operand_gsi(&at, result, true, NULL_TREE, true, GSI_SAME_STMT));
  update_stmt(rounding);
}

}  // namespace

void narrow_long_double() {
  unsigned version = 0;
  tree name = NULL_TREE;
  FOR_EACH_SSA_NAME(version, name, cfun) {
    if (gassign* definition = assignment_of(name)) narrow(definition);
  }
}

}  // namespace gangway::plugin
