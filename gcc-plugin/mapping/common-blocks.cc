// SPDX-License-Identifier: GPL-3.0-or-later
#include "gcc-plugin/mapping/common-blocks.h"

#include "gcc-plugin/gimple/statements.h"

namespace gangway::plugin {
namespace {

struct Search {
  tree block;
  VariableSet mapped_fields = {};
};

// The block's field that a clause names as a whole, or null.
tree named_field(tree clause, tree block) {
  tree variable = named_variable(clause);
  if (!variable || !DECL_HAS_VALUE_EXPR_P(variable)) return NULL_TREE;
  tree place = DECL_VALUE_EXPR(variable);
  const bool is_member = TREE_CODE(place) == COMPONENT_REF && TREE_OPERAND(place, 0) == block;
  return is_member ? TREE_OPERAND(place, 1) : NULL_TREE;
}

tree find_other_use(tree* node, int* walk_inside, void* data) {
  const auto& search = *static_cast<Search*>(static_cast<walk_stmt_info*>(data)->info);
  if (TREE_CODE(*node) == COMPONENT_REF && search.mapped_fields.contains(TREE_OPERAND(*node, 1)))
    *walk_inside = 0;
  return *node == search.block ? *node : NULL_TREE;
}

bool uses_only_mapped_members(gimple* region, tree block) {
  Search search{block};
  for (tree clause : clauses_of(region))
    if (tree field = named_field(clause, block); field && maps_data(clause) && !is_implicit(clause))
      search.mapped_fields.insert(field);
  const auto names_another = [&](tree clause) {
    tree field = named_field(clause, block);
    return field && !search.mapped_fields.contains(field);
  };
  const auto uses_another = [&](gimple* statement) {
    if (is_gimple_omp(statement) && !is_a<gomp_atomic_load*>(statement))
      return std::ranges::any_of(clauses_of(statement), names_another);
    walk_stmt_info info{};
    info.info = &search;
    return walk_gimple_op(statement, find_other_use, &info) != NULL_TREE;
  };
  return !search.mapped_fields.empty() && !any_statement(gimple_omp_body(region), uses_another);
}

}  // namespace

void repair_common_blocks(gimple* statement) {
  if (!lang_GNU_Fortran() || !is_directive(statement, GF_OMP_TARGET_KIND_REGION)) return;
  for (tree clause : clauses_of(statement))
    if (is_map(clause, {GOMP_MAP_TOFROM}) && is_implicit(clause) && named_variable(clause) &&
        uses_only_mapped_members(statement, named_variable(clause)))
      OMP_CLAUSE_SET_MAP_KIND(clause, GOMP_MAP_TO);
}

}  // namespace gangway::plugin
