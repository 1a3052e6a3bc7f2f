// SPDX-License-Identifier: GPL-3.0-or-later
#include "gcc-plugin/front-end/folded-atomics.h"

#include "gcc-plugin/front-end/expressions.h"

namespace gangway::plugin {
namespace {

// The gimplifier does look inside a BIT_FIELD_REF.  The variable's address and the other operand
// have been evaluated, so what is computed from them need not be saved.
bool expose_variable(tree& node) {
  if (TREE_CODE(node) != REALPART_EXPR && TREE_CODE(node) != IMAGPART_EXPR) return EXPR_P(node);
  tree whole = TREE_OPERAND(node, 0);
  if (TREE_CODE(whole) == SAVE_EXPR) whole = TREE_OPERAND(whole, 0);
  tree bits = TYPE_SIZE(TREE_TYPE(node));
  node = build3(BIT_FIELD_REF, TREE_TYPE(node), unshare_expr(whole), bits,
                TREE_CODE(node) == REALPART_EXPR ? bitsize_zero_node : bits);
  return true;
}

}  // namespace

bool is_atomic_update(tree node) {
  const tree_code code = TREE_CODE(node);
  return code == OMP_ATOMIC || code == OMP_ATOMIC_CAPTURE_OLD || code == OMP_ATOMIC_CAPTURE_NEW;
}

void repair_folded_atomics(tree body) {
  visit_nodes(body, [](tree node) {
    if (is_atomic_update(node)) walk_nodes(&TREE_OPERAND(node, 1), expose_variable);
  });
}

}  // namespace gangway::plugin
