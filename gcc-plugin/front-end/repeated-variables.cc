// SPDX-License-Identifier: GPL-3.0-or-later
#include "gcc-plugin/front-end/repeated-variables.h"

#include "gcc-plugin/front-end/expressions.h"
#include "gcc-plugin/front-end/own-members.h"
#include "gcc-plugin/gimple/copies.h"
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

bool is_referent(tree item) {
  return INDIRECT_REF_P(item) && TREE_CODE(TREE_TYPE(TREE_OPERAND(item, 0))) == REFERENCE_TYPE;
}

// A variable, or the field of a member of *this.  Null for any other member.
tree variable_in(const std::vector<tree>& group) {
  if (OMP_CLAUSE_CODE(group.front()) != OMP_CLAUSE_MAP && !named_variable(group.front()))
    return NULL_TREE;
  tree variable = NULL_TREE;
  for (tree clause : group) {
    tree item = OMP_CLAUSE_DECL(clause);
    if (tree field = own_member(is_referent(item) ? TREE_OPERAND(item, 0) : item)) return field;
    if (lang_GNU_Fortran() && find_node(&item, is_users_member)) return NULL_TREE;
    variable = named_variable(clause) ?: variable;
  }
  return variable;
}

bool gives_own_value(tree clause) {
  const omp_clause_code code = OMP_CLAUSE_CODE(clause);
  return code == OMP_CLAUSE_PRIVATE || code == OMP_CLAUSE_IS_DEVICE_PTR ||
         code == OMP_CLAUSE_HAS_DEVICE_ADDR ||
         (code == OMP_CLAUSE_FIRSTPRIVATE && !is_implicit(clause));
}

class Construct {
 public:
  explicit Construct(tree directive) : directive_(directive) {}

  // Each step has its way over those that follow.
  void check() {
    filter([&](tree clause, tree variable) {
      if (gives_own_value(clause) && !is_openacc(directive_)) unmapped_.insert(variable);
      return true;
    });
    filter([&](tree clause, tree variable) {
      return !is_map_of(clause, variable) || OMP_CLAUSE_MAP_IMPLICIT(clause) || keeps_map(variable);
    });
    filter([&](tree clause, tree variable) {
      return !is_map_of(clause, variable) || !OMP_CLAUSE_MAP_IMPLICIT(clause) ||
             (!unmapped_.contains(variable) && mapped_.insert(variable).second);
    });
    filter([&](tree clause, tree variable) {
      return OMP_CLAUSE_CODE(clause) != OMP_CLAUSE_IN_REDUCTION || keeps_reduction(variable);
    });
    // A combined construct has one for the sake of its inner parts.
    filter([&](tree clause, tree variable) {
      return !is_implicitly_private(clause) || !mapped_.contains(variable);
    });
    for (tree variable : refused_) {
      error_at(EXPR_LOCATION(directive_), "%qs appears more than once in data clauses",
               name_in_source(variable).c_str());
    }
  }

 private:
  void filter(const std::function<bool(tree clause, tree variable)>& keeps) const {
    std::vector<tree> kept;
    for (const std::vector<tree>& group : groups_of(OMP_CLAUSES(directive_))) {
      tree variable = variable_in(group);
      if (!variable || keeps(group.front(), variable))
        kept.insert(kept.end(), group.begin(), group.end());
    }
    OMP_CLAUSES(directive_) = chain_of(kept);
  }

  // C++ maps each lambda by itself, and looks up and attaches each pointer member.
  [[nodiscard]] bool is_map_of(tree clause, tree variable) const {
    if (is_openacc(directive_)) return OMP_CLAUSE_CODE(clause) == OMP_CLAUSE_MAP;
    return maps_data(clause) && !is_lookup(clause) && !is_closure(TREE_TYPE(variable));
  }

  bool keeps_map(tree variable) {
    if (!unmapped_.contains(variable) &&
        (mapped_.insert(variable).second || may_be_mapped_twice(variable)))
      return true;
    refused_.insert(variable);
    return false;
  }

  // As a pointer beside its section.
  [[nodiscard]] bool may_be_mapped_twice(tree variable) const {
    if (lang_GNU_Fortran()) return is_openacc(directive_);
    if (TREE_CODE(variable) == FIELD_DECL || is_this(variable)) return true;
    const tree_code type = TREE_CODE(TREE_TYPE(variable));
    return type != ARRAY_TYPE && (type != POINTER_TYPE || !is_openacc(directive_));
  }

  bool keeps_reduction(tree variable) {
    // gfortran maps it only if no other clause names it.
    const bool is_lost = lang_GNU_Fortran() && !mapped_.contains(variable) &&
                         is_gimple_reg_type(Object(variable).type());
    if (reduced_.insert(variable).second && !unmapped_.contains(variable) && !is_lost) return true;
    refused_.insert(variable);
    return false;
  }

  tree directive_;
  VariableSet unmapped_;
  VariableSet mapped_;
  VariableSet reduced_;
  VariableSet refused_;
};

}  // namespace

void check_repeated_variables(tree* body) {
  visit_nodes(*body, [](tree node) {
    if (is_compute_construct(node) || TREE_CODE(node) == OMP_TARGET_DATA) Construct(node).check();
  });
}

}  // namespace gangway::plugin
