// SPDX-License-Identifier: GPL-3.0-or-later
#include "gcc-plugin/gimple/device-queries.h"

#include "gcc-plugin/gcc-versions.h"
#include "gcc-plugin/gimple/emitter.h"
#include "nvptx-target/image/registration.h"

namespace gangway::plugin {

tree is_offloading(tree clauses) {
  tree result = boolean_true_node;
  for (const omp_clause_code code : host_conditions) {
    if (tree clause = omp_find_clause(clauses, code)) {
      result = both(result, compare(code == OMP_CLAUSE_IF ? NE_EXPR : EQ_EXPR,
                                    OMP_CLAUSE_OPERAND(clause, 0), integer_zero_node));
    }
  }
  return result;
}

tree device_number(tree clauses, bool is_openacc) {
  if (is_openacc) return int_constant(image::openacc_device);
  tree clause = omp_find_clause(clauses, OMP_CLAUSE_DEVICE);
  return clause ? fold_convert(integer_type_node, OMP_CLAUSE_DEVICE_ID(clause))
                : library_call("omp_get_default_device", integer_type_node, {});
}

tree is_present(tree address, tree device) {
  const bool is_openacc = tree_int_cst_equal(device, int_constant(image::openacc_device));
  address = fold_convert(ptr_type_node, address);
  tree answer = is_openacc
                    ? library_call("acc_is_present", integer_type_node,
                                   {address, build_one_cst(size_type_node)})
                    : library_call("omp_target_is_present", integer_type_node, {address, device});
  return compare(NE_EXPR, answer, integer_zero_node);
}

tree is_device_address(tree address, tree clauses, bool is_openacc) {
  tree answer =
      library_call(GANGWAY_DEVICE_ADDRESS_HOOK, integer_type_node,
                   {fold_convert(ptr_type_node, address), device_number(clauses, is_openacc)});
  return both(is_offloading(clauses), compare(NE_EXPR, answer, integer_zero_node));
}

}  // namespace gangway::plugin
