// SPDX-License-Identifier: GPL-3.0-or-later
#include "gcc-plugin/gimple/array-accesses.h"

namespace gangway::plugin {
namespace {

// The array, and the registers that point into it.
using Handles = std::unordered_set<tree>;

bool is_based_on(tree operand, const Handles& handles) {
  return handles.contains(root_of(operand));
}

bool derives_pointer(gimple* statement, const Handles& handles) {
  if (!is_gimple_assign(statement)) return false;
  tree result = gimple_assign_lhs(statement);
  tree source = gimple_assign_rhs1(statement);
  return POINTER_TYPE_P(TREE_TYPE(result)) && is_gimple_reg(result) && !REFERENCE_CLASS_P(source) &&
         gimple_assign_rhs_code(statement) != COND_EXPR && is_based_on(source, handles);
}

Handles handles_from(gimple_seq statements, tree array) {
  Handles handles{array};
  for (size_t known = 0; std::exchange(known, handles.size()) != handles.size();) {
    for_each_statement(statements, [&](gimple* statement) {
      if (derives_pointer(statement, handles)) handles.insert(gimple_assign_lhs(statement));
    });
  }
  return handles;
}

bool mentions(gimple* statement, const Handles& handles) {
  if (const auto* atomic = dyn_cast<gomp_atomic_load*>(statement))
    return is_based_on(gimple_omp_atomic_load_rhs(atomic), handles);
  for (unsigned i = 0; i < gimple_num_ops(statement); ++i) {
    if (is_based_on(gimple_op(statement, i), handles)) return true;
  }
  return false;
}

}  // namespace

bool only_loads_through(gimple_seq statements, tree pointer) {
  const Handles handles = handles_from(statements, pointer);
  return !any_statement(statements, [&](gimple* statement) {
    const bool loads = gimple_assign_single_p(statement) &&
                       REFERENCE_CLASS_P(gimple_assign_rhs1(statement)) &&
                       !is_based_on(gimple_assign_lhs(statement), handles);
    return !loads && !derives_pointer(statement, handles) && mentions(statement, handles);
  });
}

std::optional<ArrayAccesses> find_accesses(gimple_seq statements, const Object& array,
                                           tree element_type) {
  const Handles handles = handles_from(statements, array.handle());
  ArrayAccesses accesses;
  const auto is_element = [&](tree operand) {
    return REFERENCE_CLASS_P(operand) && is_based_on(operand, handles) &&
           types_compatible_p(TREE_TYPE(operand), element_type);
  };
  const bool has_other_use = any_statement(statements, [&](gimple* statement) {
    if (derives_pointer(statement, handles) || marker_of(statement) == Marker::atomic) return false;
    if (gimple_assign_single_p(statement) && is_element(gimple_assign_rhs1(statement))) {
      accesses.loads.insert(statement);
    } else if (gimple_assign_single_p(statement) && is_element(gimple_assign_lhs(statement))) {
      accesses.stores.insert(statement);
    } else {
      return mentions(statement, handles);
    }
    return false;
  });
  return has_other_use ? std::nullopt : std::optional(accesses);
}

}  // namespace gangway::plugin
