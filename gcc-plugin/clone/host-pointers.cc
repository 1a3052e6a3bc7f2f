// SPDX-License-Identifier: GPL-3.0-or-later
#include "gcc-plugin/clone/host-pointers.h"

#include "gcc-plugin/gimple/statements.h"
#include "gcc-plugin/gimple/structures.h"
#include "gcc-plugin/markers.h"
#include "gcc-plugin/trees.h"

namespace gangway::plugin {
namespace {

bool exists_on_host(tree decl) {
  tree routine = lookup_attribute("omp declare target", DECL_ATTRIBUTES(decl));
  return !(routine && omp_find_clause(TREE_VALUE(routine), OMP_CLAUSE_NOHOST)) &&
         !has_attribute(decl, "omp declare target nohost");
}

bool is_fortran_table_pointer(tree value) {
  return POINTER_TYPE_P(TREE_TYPE(value)) && is_fortran_table(TREE_TYPE(TREE_TYPE(value)));
}

bool gives_table_pointer(const gimple* assignment) {
  tree pointer = gimple_assign_lhs(assignment);
  tree source = gimple_assign_rhs1(assignment);
  if (TREE_CODE(pointer) != SSA_NAME) return false;
  if (TREE_CODE(source) == COMPONENT_REF && DECL_VIRTUAL_P(TREE_OPERAND(source, 1))) return true;
  // A region's arguments arrive as `void*`.
  return is_fortran_table_pointer(pointer) &&
         (gimple_assign_load_p(assignment) || !is_fortran_table_pointer(source));
}

gcall* build_marker(tree pointer, const gimple* beside) {
  gcall* call =
      gimple_build_call(marker_function(Marker::counterpart, TREE_TYPE(pointer)), 1, pointer);
  gimple_call_set_lhs(call, make_ssa_name(TREE_TYPE(pointer)));
  gimple_set_location(call, gimple_location(beside));
  return call;
}

// A copy keeps the host's address, as it may go back there.
void mark_uses(tree pointer, gimple_stmt_iterator& load) {
  gcall* marker = build_marker(pointer, gsi_stmt(load));
  imm_use_iterator users;
  gimple* user = nullptr;
  FOR_EACH_IMM_USE_STMT(user, users, pointer) {
    if (gimple_store_p(user) && gimple_assign_single_p(user) && gimple_assign_rhs1(user) == pointer)
      continue;
    use_operand_p use = nullptr;
    FOR_EACH_IMM_USE_ON_STMT(use, users) SET_USE(use, gimple_call_lhs(marker));
    update_stmt(user);
  }
  gsi_insert_after(&load, marker, GSI_NEW_STMT);
}

void mark_comparison(tree* left, tree* right, gimple_stmt_iterator& at) {
  if (!FUNCTION_POINTER_TYPE_P(TREE_TYPE(*left)) || TREE_CODE(*right) == INTEGER_CST) return;
  for (tree* pointer : {left, right}) {
    gcall* marker = build_marker(*pointer, gsi_stmt(at));
    gsi_insert_before(&at, marker, GSI_SAME_STMT);
    *pointer = gimple_call_lhs(marker);
  }
  update_stmt(gsi_stmt(at));
}

}  // namespace

bool is_type_table(tree variable) {
  return VAR_P(variable) && (DECL_VIRTUAL_P(variable) || is_fortran_table(TREE_TYPE(variable)));
}

bool is_pointed_to_on_host(tree function) {
  cgraph_node* node = cgraph_node::get(function);
  if (!node || node->parallelized_function || !exists_on_host(function)) return false;
  if (has_attribute(function, "omp declare target indirect")) return true;
  ipa_ref* use = nullptr;
  for (unsigned i = 0; node->iterate_referring(i, use); i++) {
    tree user = use->referring->decl;
    if (use->use == IPA_REF_ADDR && !is_type_table(user) && exists_on_host(user)) return true;
  }
  return false;
}

void mark_host_pointers() {
  basic_block block = nullptr;
  FOR_EACH_BB_FN(block, cfun) {
    for (auto at = gsi_start_bb(block); !gsi_end_p(at); gsi_next(&at)) {
      gimple* statement = gsi_stmt(at);
      if (auto* branch = dyn_cast<gcond*>(statement)) {
        mark_comparison(gimple_cond_lhs_ptr(branch), gimple_cond_rhs_ptr(branch), at);
      } else if (!is_gimple_assign(statement)) {
        continue;
      } else if (TREE_CODE_CLASS(gimple_assign_rhs_code(statement)) == tcc_comparison) {
        mark_comparison(gimple_assign_rhs1_ptr(statement), gimple_assign_rhs2_ptr(statement), at);
      } else if (gives_table_pointer(statement)) {
        mark_uses(gimple_assign_lhs(statement), at);
      }
    }
  }
}

bool unmark_known_pointers() {
  std::vector<gcall*> markers = calls_in(cfun);
  std::erase_if(markers, [](const gcall* call) {
    return marker_of(call) != Marker::counterpart || !gimple_call_lhs(call) ||
           !is_gimple_min_invariant(gimple_call_arg(call, 0));
  });
  for (gcall* marker : markers) {
    gimple_stmt_iterator at = gsi_for_stmt(marker);
    gsi_replace(&at, gimple_build_assign(gimple_call_lhs(marker), gimple_call_arg(marker, 0)),
                false);
  }
  return !markers.empty();
}

}  // namespace gangway::plugin
