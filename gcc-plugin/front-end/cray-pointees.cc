// SPDX-License-Identifier: GPL-3.0-or-later
#include "gcc-plugin/front-end/cray-pointees.h"

#include "gcc-plugin/gimple/device-queries.h"
#include "gcc-plugin/gimple/emitter.h"

namespace gangway::plugin {
namespace {

// A pointee stands for its pointer's target, or for that pointer if its size varies.  Null for any
// other node.
tree address_of(tree pointee) {
  if (!VAR_P(pointee) || !DECL_HAS_VALUE_EXPR_P(pointee)) return NULL_TREE;
  tree address = DECL_VALUE_EXPR(pointee);
  if (TREE_CODE(address) == INDIRECT_REF) address = TREE_OPERAND(address, 0);
  const bool is_cray =
      CONVERT_EXPR_P(address) && INTEGRAL_TYPE_P(TREE_TYPE(TREE_OPERAND(address, 0)));
  return is_cray && !FUNCTION_POINTER_TYPE_P(TREE_TYPE(address)) ? address : NULL_TREE;
}

bool may_set(tree region, tree pointer) {
  return find_node(&OMP_BODY(region), [&](tree node) {
    if (TREE_CODE(node) == MODIFY_EXPR) return operand_equal_p(TREE_OPERAND(node, 0), pointer);
    return TREE_CODE(node) == CALL_EXPR && mentions(node, root_of(pointer));
  });
}

// Gives the region's pointer to it.
tree map_pointee(tree region, tree pointee, Block& before) {
  keep_controls(region, before);
  tree given = before.value(unshare_expr(address_of(pointee)));
  tree type = TREE_TYPE(given);
  tree is_hosts =
      both(compare(NE_EXPR, given, null_pointer_node),
           invert_truthvalue(is_device_address(given, OMP_CLAUSES(region), is_openacc(region))));
  tree mapped = before.value(null_unless(is_hosts, given));
  // An array of assumed size has to be present.
  tree bytes = TYPE_SIZE_UNIT(TREE_TYPE(type)) ?: size_zero_node;
  prepend_clause(clause_chain(region),
                 build_pointer_clause(mapped, size_zero_node, EXPR_LOCATION(region)));
  map_implicitly(
      region, build_fold_indirect_ref(mapped),
      before.value(fold_build3(COND_EXPR, sizetype, compare(NE_EXPR, mapped, null_pointer_node),
                               bytes, size_zero_node)));
  tree number = before.value(fold_convert(long_integer_type_node, given));
  return build3(COND_EXPR, type, compare(NE_EXPR, mapped, null_pointer_node), mapped,
                fold_convert(type, number));
}

}  // namespace

void map_cray_pointees(tree region, Block& before) {
  VariableSet pointees;
  visit_nodes(OMP_BODY(region), [&](tree node) {
    if (address_of(node)) pointees.insert(node);
  });
  for (tree pointee : pointees) {
    tree address = address_of(pointee);
    tree value =
        may_set(region, TREE_OPERAND(address, 0)) ? address : map_pointee(region, pointee, before);
    if (TREE_CODE(DECL_VALUE_EXPR(pointee)) == INDIRECT_REF) value = build_fold_indirect_ref(value);
    // GCC would make it private, and crash if its size is assumed.
    walk_nodes(&OMP_BODY(region), [&](tree& node) {
      if (node == pointee) node = unshare_expr(value);
      return true;
    });
  }
}

}  // namespace gangway::plugin
