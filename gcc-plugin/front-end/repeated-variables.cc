// SPDX-License-Identifier: GPL-3.0-or-later
#include "gcc-plugin/front-end/repeated-variables.h"

#include "gcc-plugin/front-end/expressions.h"
#include "gcc-plugin/gimple/statements.h"
#include "gcc-plugin/gimple/structures.h"

namespace gangway::plugin {
namespace {

bool is_users_member(tree node) {
  if (TREE_CODE(node) != COMPONENT_REF) return false;
  tree holder = TREE_TYPE(TREE_OPERAND(node, 0));
  return !is_descriptor(holder) && !is_class_container(holder) && !is_fortran_table(holder) &&
         TREE_CODE(TREE_OPERAND(node, 0)) != ARRAY_REF;
}

// Null for a member.  C may name a pointer beside its section.
tree variable_in(const std::vector<tree>& group) {
  tree first = group.front();
  const omp_clause_code code = OMP_CLAUSE_CODE(first);
  if (code != OMP_CLAUSE_MAP && code != OMP_CLAUSE_PRIVATE && code != OMP_CLAUSE_FIRSTPRIVATE)
    return NULL_TREE;
  if (is_implicit(first)) return NULL_TREE;
  tree variable = NULL_TREE;
  for (tree clause : group) {
    if (find_node(&OMP_CLAUSE_DECL(clause), is_users_member)) return NULL_TREE;
    variable = named_variable(clause) ?: variable;
  }
  return variable && (lang_GNU_Fortran() || TREE_CODE(TREE_TYPE(variable)) == ARRAY_TYPE)
             ? variable
             : NULL_TREE;
}

bool can_merge(tree one, tree other) {
  return OMP_CLAUSE_CODE(one) == OMP_CLAUSE_MAP && OMP_CLAUSE_CODE(other) == OMP_CLAUSE_MAP &&
         operand_equal_p(OMP_CLAUSE_DECL(one), OMP_CLAUSE_DECL(other)) &&
         ((OMP_CLAUSE_MAP_KIND(one) ^ OMP_CLAUSE_MAP_KIND(other)) & ~GOMP_MAP_TOFROM) == 0;
}

void merge_in(tree construct) {
  std::map<tree, tree, ByUid> firsts;
  std::vector<tree> kept;
  for (const std::vector<tree>& group : groups_of(OMP_CLAUSES(construct))) {
    tree clause = group.front();
    tree variable = variable_in(group);
    tree first = variable ? firsts.try_emplace(variable, clause).first->second : clause;
    if (first == clause) {
      kept.insert(kept.end(), group.begin(), group.end());
    } else if (can_merge(first, clause)) {
      OMP_CLAUSE_SET_MAP_KIND(first, OMP_CLAUSE_MAP_KIND(first) | OMP_CLAUSE_MAP_KIND(clause));
    } else {
      error_at(EXPR_LOCATION(construct), "%qs appears more than once in data clauses",
               name_in_source(variable).c_str());
    }
  }
  OMP_CLAUSES(construct) = chain_of(kept);
}

}  // namespace

void merge_repeated_variables(tree* body) {
  visit_nodes(*body, [](tree node) {
    if (TREE_CODE(node) == OMP_TARGET || TREE_CODE(node) == OMP_TARGET_DATA) merge_in(node);
  });
}

}  // namespace gangway::plugin
