// SPDX-License-Identifier: GPL-3.0-or-later
#include "gcc-plugin/clone/expansion-repairs.h"

#include "gcc-plugin/function-pass.h"
#include "gimplify-me.h"

namespace gangway::plugin {
namespace {

// In a non-rectangular nest whose rows have one length, GCC searches for a thread's first iteration
// from a count that it never sets.  The host's register happens to hold zero.
void clear_unset_counts() {
  unsigned version = 0;
  tree name = NULL_TREE;
  FOR_EACH_SSA_NAME(version, name, cfun) {
    tree identifier = SSA_NAME_IS_DEFAULT_DEF(name) ? SSA_NAME_IDENTIFIER(name) : NULL_TREE;
    if (identifier && std::string_view(IDENTIFIER_POINTER(identifier)).starts_with(".count"))
      replace_uses_by(name, build_zero_cst(TREE_TYPE(name)));
  }
}

void convert_operand(gimple* statement, tree type, tree* operand) {
  if (!INTEGRAL_TYPE_P(type) || useless_type_conversion_p(type, TREE_TYPE(*operand))) return;
  gimple_stmt_iterator at = gsi_for_stmt(statement);
  *operand = force_gimple_operand_gsi(&at, fold_convert(type, *operand), true, NULL_TREE, true,
                                      GSI_SAME_STMT);
  update_stmt(statement);
}

// For `lastprivate (conditional:)` on `for simd`, GCC compares and stores an iteration's number as
// if it had the width of the shared one.
void mend_integer_widths() {
  basic_block block = nullptr;
  FOR_EACH_BB_FN(block, cfun) {
    for (auto at = gsi_start_bb(block); !gsi_end_p(at); gsi_next(&at)) {
      if (auto* test = dyn_cast<gcond*>(gsi_stmt(at)))
        convert_operand(test, TREE_TYPE(gimple_cond_lhs(test)), gimple_cond_rhs_ptr(test));
      else if (gimple* store = gsi_stmt(at);
               gimple_assign_single_p(store) && TREE_CODE(gimple_assign_rhs1(store)) == SSA_NAME)
        convert_operand(store, TREE_TYPE(gimple_assign_lhs(store)), gimple_assign_rhs1_ptr(store));
    }
  }
}

unsigned convert_pointer_steps(function* body) {
  if (!flag_openmp) return 0;
  basic_block block = nullptr;
  FOR_EACH_BB_FN(block, body) {
    for (auto at = gsi_start_bb(block); !gsi_end_p(at); gsi_next(&at)) {
      auto* sum = dyn_cast<gassign*>(gsi_stmt(at));
      if (!sum || gimple_assign_rhs_code(sum) != POINTER_PLUS_EXPR) continue;
      if (tree step = gimple_assign_rhs2(sum); CONVERT_EXPR_P(step)) {
        gimple_assign_set_rhs2(
            sum, force_gimple_operand_gsi(&at, step, true, NULL_TREE, true, GSI_SAME_STMT));
      }
    }
  }
  return 0;
}

}  // namespace

opt_pass* make_pointer_steps_pass() {
  return new FunctionPass("*gangway_pointer_steps", convert_pointer_steps);
}

void repair_expansion() {
  clear_unset_counts();
  mend_integer_widths();
}

}  // namespace gangway::plugin
