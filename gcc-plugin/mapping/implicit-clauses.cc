// SPDX-License-Identifier: GPL-3.0-or-later
#include "gcc-plugin/mapping/implicit-clauses.h"

#include "gcc-plugin/front-end/captures.h"
#include "gcc-plugin/gimple/copies.h"
#include "gcc-plugin/gimple/structures.h"
#include "gcc-plugin/mapping/pointees.h"

namespace gangway::plugin {
namespace {

// With the location as well, a clause that takes the memory of a collected one is not mistaken for
// it.
std::map<std::pair<const_tree, location_t>, tree> implicit_variables;

// The variable that a map clause's item is, or is reached through; null for any other clause.
tree mapped_variable(tree clause) {
  tree root =
      OMP_CLAUSE_CODE(clause) == OMP_CLAUSE_MAP ? root_of(OMP_CLAUSE_DECL(clause)) : NULL_TREE;
  return root && is_variable(root) ? root : NULL_TREE;
}

VariableSet reduced_variables(gimple* region) {
  VariableSet variables;
  const auto collect = [&](gimple* statement) {
    for (tree clause : clauses_of(statement)) {
      if (OMP_CLAUSE_CODE(clause) == OMP_CLAUSE_REDUCTION && named_variable(clause))
        variables.insert(named_variable(clause));
    }
  };
  collect(region);
  for_each_statement(gimple_omp_body(region), collect);
  return variables;
}

// Fortran's pointers and allocatables are no scalars to OpenACC.
bool is_scalar(tree variable) {
  if (is_associate_name(variable)) return is_gimple_reg_type(TREE_TYPE(TREE_TYPE(variable)));
  return Object(variable).is_scalar() && !is_declared_on_device(variable) &&
         !(lang_GNU_Fortran() && POINTER_TYPE_P(TREE_TYPE(variable)));
}

// GCC takes a scalar that is declared inside a data construct for one that the construct names.
bool is_mistaken(tree clause, const VariableSet& inner) {
  tree variable = is_map(clause, {GOMP_MAP_TOFROM}) ? implicit_variable(clause) : NULL_TREE;
  return variable && inner.contains(variable) && is_scalar(variable);
}

// This is how `kernels` shows its other unnamed scalars.
void force_inner_scalars(gimple* region, const VariableSet& inner) {
  for (tree clause : clauses_of(region))
    if (is_mistaken(clause, inner)) OMP_CLAUSE_SET_MAP_KIND(clause, GOMP_MAP_FORCE_TOFROM);
}

void privatize_inner_scalars(gimple* region, const VariableSet& inner) {
  VariableSet scalars;
  for (tree clause : clauses_of(region))
    if (is_mistaken(clause, inner)) scalars.insert(implicit_variable(clause));
  if (scalars.empty()) return;
  for (tree variable : reduced_variables(region)) scalars.erase(variable);
  remove_clauses(clause_chain(region), [&](tree clause) {
    tree variable = mapped_variable(clause);
    return variable && scalars.contains(variable);
  });
  for (tree variable : scalars) {
    tree clause = build_clause(OMP_CLAUSE_FIRSTPRIVATE, variable, gimple_location(region));
    OMP_CLAUSE_FIRSTPRIVATE_IMPLICIT(clause) = 1;
    prepend_clause(region, clause);
  }
}

// GCC copies what a loop reduces out of a `parallel` region, but not out of a `serial` one.  And it
// does not see a data construct from inside a lambda.
void copy_shared_scalars(gimple* region) {
  const VariableSet reduced = is_directive(region, GF_OMP_TARGET_KIND_OACC_SERIAL)
                                  ? reduced_variables(region)
                                  : VariableSet{};
  const auto add = [&](gomp_map_kind kind, tree item, tree size) {
    tree clause = build_map_clause(kind, item, size, gimple_location(region));
    prepend_clause(region, clause);
  };
  for (tree clause : remove_clauses(clause_chain(region), [&](tree clause) {
         return is_implicitly_private(clause) && (reduced.contains(OMP_CLAUSE_DECL(clause)) ||
                                                  is_mapped_around_lambda(OMP_CLAUSE_DECL(clause)));
       })) {
    tree variable = OMP_CLAUSE_DECL(clause);
    const Object object(variable);
    if (object.is_indirect()) add(GOMP_MAP_FIRSTPRIVATE_REFERENCE, variable, size_zero_node);
    add(GOMP_MAP_TOFROM, object.is_indirect() ? object.place() : variable,
        TYPE_SIZE_UNIT(object.type()));
  }
}

// For a `serial` region, GCC maps a C++ reference and not its target.
void map_targets_of_references(gimple* region) {
  for (tree clause : clauses_of(region)) {
    tree variable =
        maps_data(clause) && implicit_variable(clause) ? named_variable(clause) : NULL_TREE;
    if (!lang_GNU_CXX() || !variable || !omp_privatize_by_reference(variable)) continue;
    const Object object(variable);
    OMP_CLAUSE_DECL(clause) = object.place();
    OMP_CLAUSE_SIZE(clause) = TYPE_SIZE_UNIT(object.type());
    insert_clause_after(clause, build_map_clause(GOMP_MAP_FIRSTPRIVATE_REFERENCE, variable,
                                                 size_zero_node, gimple_location(region)));
  }
}

// Programs for other compilers write `present(p)` for what a pointer leads to.
bool is_present_pointer(tree clause) {
  tree variable = is_map(clause, {GOMP_MAP_FORCE_PRESENT}) ? named_variable(clause) : NULL_TREE;
  return variable && !lang_GNU_Fortran() && TREE_CODE(TREE_TYPE(variable)) == POINTER_TYPE;
}

// The regions in a data construct would copy the pointer that it names.
void force_pointer(gimple_seq body, tree pointer) {
  for_each_statement(body, [&](gimple* statement) {
    for (tree clause : clauses_of(statement)) {
      if (is_map(clause, {GOMP_MAP_TOFROM}) && implicit_variable(clause) == pointer &&
          named_variable(clause))
        OMP_CLAUSE_SET_MAP_KIND(clause, GOMP_MAP_FORCE_TOFROM);
    }
  });
}

// An array or structure that a data construct names may be there in part.
void allow_parts(gimple_seq body, const VariableSet& named) {
  for_each_statement(body, [&](gimple* statement) {
    for (tree clause : is_offloaded(statement) ? clauses_of(statement) : std::vector<tree>{}) {
      tree variable = maps_data(clause) ? implicit_variable(clause) : NULL_TREE;
      if (variable && named.contains(variable) && !Object(variable).is_scalar())
        OMP_CLAUSE_MAP_RUNTIME_IMPLICIT_P(clause) = 1;
    }
  });
}

// A region would copy what the data construct around it has in `no_create`.
void inherit_no_create(gimple* data) {
  VariableSet variables;
  for (const std::vector<tree>& group : groups_of(gimple_omp_target_clauses(data))) {
    tree variable = mapped_variable(group.back());
    if (variable && is_map(group.front(), {GOMP_MAP_IF_PRESENT})) variables.insert(variable);
  }
  if (variables.empty()) return;
  for_each_statement(gimple_omp_body(data), [&](gimple* statement) {
    for (tree clause : clauses_of(statement)) {
      tree variable = is_map(clause, {GOMP_MAP_TOFROM}) ? implicit_variable(clause) : NULL_TREE;
      if (variable && variables.contains(variable))
        OMP_CLAUSE_SET_MAP_KIND(clause, GOMP_MAP_IF_PRESENT);
    }
  });
}

// `inner` has the variables that are declared inside a data construct, and that none names.
void repair(gimple_seq statements, VariableSet& inner, bool is_in_data) {
  walk(&statements, [&](gimple_stmt_iterator& at) {
    gimple* statement = gsi_stmt(at);
    for (tree clause : is_offloaded(statement) ? clauses_of(statement) : std::vector<tree>{})
      if (is_present_pointer(clause)) OMP_CLAUSE_SET_MAP_KIND(clause, GOMP_MAP_FORCE_TOFROM);
    if (const auto* bind = dyn_cast<gbind*>(statement); bind && is_in_data) {
      for (tree decl = gimple_bind_vars(bind); decl; decl = DECL_CHAIN(decl)) inner.insert(decl);
    } else if (is_directive(statement, GF_OMP_TARGET_KIND_OACC_DATA)) {
      for (tree clause : remove_clauses(clause_chain(statement), is_present_pointer))
        force_pointer(gimple_omp_body(statement), named_variable(clause));
      inherit_no_create(statement);
      VariableSet named;
      for (tree clause : clauses_of(statement))
        if (tree variable = mapped_variable(clause)) named.insert(variable);
      allow_parts(gimple_omp_body(statement), named);
      std::erase_if(named, [&](tree variable) { return inner.erase(variable) == 0; });
      repair(gimple_omp_body(statement), inner, /*is_in_data=*/true);
      inner.merge(named);
    } else if (is_directive(statement, GF_OMP_TARGET_KIND_OACC_KERNELS)) {
      force_inner_scalars(statement, inner);
    } else if (is_directive(statement, GF_OMP_TARGET_KIND_OACC_PARALLEL) ||
               is_directive(statement, GF_OMP_TARGET_KIND_OACC_SERIAL)) {
      privatize_inner_scalars(statement, inner);
      copy_shared_scalars(statement);
    }
    return !is_a<gomp_target*>(statement);
  });
}

}  // namespace

void watch_implicit_clauses() {
  static const auto finish_clause = lang_hooks.decls.omp_finish_clause;
  lang_hooks.decls.omp_finish_clause = [](tree clause, gimple_seq* before, bool is_openacc) {
    if (tree variable = mapped_variable(clause))
      implicit_variables[{clause, OMP_CLAUSE_LOCATION(clause)}] = variable;
    finish_clause(clause, before, is_openacc);
  };
  // gfortran takes a function's result, the name in a `select` construct, an `equivalence` and a
  // dummy `class` array for temporaries, and would not copy them back.
  static const auto usual_mapping = lang_hooks.decls.omp_predetermined_mapping;
  lang_hooks.decls.omp_predetermined_mapping = [](tree variable) {
    const std::string name = name_in_source(variable);
    const bool is_users = name == "__result" || name.starts_with("__tmp_") || name == "equiv" ||
                          is_class_container(Object(variable).type());
    return is_users ? OMP_CLAUSE_DEFAULTMAP_CATEGORY_UNSPECIFIED : usual_mapping(variable);
  };
}

tree implicit_variable(tree clause) {
  const auto found = implicit_variables.find({clause, OMP_CLAUSE_LOCATION(clause)});
  if (found == implicit_variables.end()) return NULL_TREE;
  // If it has moved to a frame since, the item's clauses name another in its place.
  do {
    tree named = named_variable(clause);
    if (named && lives_in_frame(named) && DECL_NAME(named) == DECL_NAME(found->second))
      return named;
    clause = OMP_CLAUSE_CHAIN(clause);
  } while (clause && continues_item(clause));
  return found->second;
}

void repair_implicit_clauses(gimple_seq body) {
  for_each_statement(body, [](gimple* statement) {
    if (is_directive(statement, GF_OMP_TARGET_KIND_OACC_SERIAL))
      map_targets_of_references(statement);
  });
  VariableSet inner;
  repair(body, inner, /*is_in_data=*/false);
}

}  // namespace gangway::plugin
