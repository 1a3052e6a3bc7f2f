// SPDX-License-Identifier: GPL-3.0-or-later
#include "gcc-plugin/front-end/fortran-items.h"

#include "gcc-plugin/front-end/expressions.h"
#include "gcc-plugin/gimple/structures.h"

namespace gangway::plugin {
namespace {

// GCC 14 attaches an array component as if it were a pointer.
void drop_attached_arrays(tree directive) {
  remove_clauses(clause_chain(directive), [](tree clause) {
    return is_map(clause, {GOMP_MAP_ATTACH_DETACH}) &&
           TREE_CODE(TREE_TYPE(OMP_CLAUSE_DECL(clause))) == ARRAY_TYPE;
  });
}

// For a scalar pointer or allocatable, or an associate name, gfortran updates the pointer.
void update_targets(tree update) {
  for (tree clause : clauses_in(OMP_TARGET_UPDATE_CLAUSES(update))) {
    if (OMP_CLAUSE_CODE(clause) != OMP_CLAUSE_TO && OMP_CLAUSE_CODE(clause) != OMP_CLAUSE_FROM)
      continue;
    tree& item = OMP_CLAUSE_DECL(clause);
    if (!points_to_object(item)) continue;
    item = build_fold_indirect_ref(item);
    OMP_CLAUSE_SIZE(clause) = TYPE_SIZE_UNIT(TREE_TYPE(item));
  }
}

// For a component of deferred length, the hidden one that holds the length; else null.
tree length_of(tree string) {
  if (TREE_CODE(string) != COMPONENT_REF) return NULL_TREE;
  const std::string name = "_" + name_in_source(TREE_OPERAND(string, 1)) + "_length";
  for (tree field = TREE_OPERAND(string, 1); field; field = DECL_CHAIN(field)) {
    if (name_in_source(field) == name)
      return build3(COMPONENT_REF, TREE_TYPE(field), TREE_OPERAND(string, 0), field, NULL_TREE);
  }
  return NULL_TREE;
}

// gfortran gives such a component no bytes.
void measure_strings(tree directive) {
  for (tree clause : clauses_in(*clause_chain(directive))) {
    tree item = OMP_CLAUSE_CODE(clause) == OMP_CLAUSE_MAP ? OMP_CLAUSE_DECL(clause) : NULL_TREE;
    tree length =
        item && TREE_CODE(item) == INDIRECT_REF ? length_of(TREE_OPERAND(item, 0)) : NULL_TREE;
    if (!length) continue;
    tree character = TYPE_SIZE_UNIT(strip_array_types(TREE_TYPE(item)));
    OMP_CLAUSE_SIZE(clause) = fold_convert(sizetype, in_long(MULT_EXPR, length, character));
  }
}

// GCC drops the clause for a descriptor that only a region's callees use, so they would miss a
// change.  The runtime follows OpenACC's allocatables by itself.
void keep_declared_descriptors(tree region) {
  for (tree clause : clauses_in(OMP_CLAUSES(region))) {
    tree array = is_map(clause, {GOMP_MAP_TO_PSET}) ? named_variable(clause) : NULL_TREE;
    if (array && is_declared_on_device(array) && !(is_openacc(region) && is_allocatable(array)) &&
        !mentions(OMP_BODY(region), array))
      OMP_CLAUSE_DECL(clause) = opaque(array);
  }
}

// A `bind(c)` procedure keeps an assumed-shape array in a descriptor.  Only `restrict` tells that
// from a pointer's.
bool is_assumed_shape(tree variable) {
  return VAR_P(variable) && POINTER_TYPE_P(TREE_TYPE(variable)) && has_descriptor(variable) &&
         !is_allocatable(variable) &&
         TYPE_RESTRICT(TREE_TYPE(TYPE_FIELDS(TREE_TYPE(TREE_TYPE(variable)))));
}

// GCC would copy only the descriptor.  On `target`, `firstprivate` may mean just that.
void refuse_private_shapes(tree region) {
  const bool is_target = TREE_CODE(region) == OMP_TARGET;
  visit_nodes(region, [&](tree node) {
    const omp_clause_code code =
        TREE_CODE(node) == OMP_CLAUSE ? OMP_CLAUSE_CODE(node) : OMP_CLAUSE_ERROR;
    const bool copies = code == OMP_CLAUSE_PRIVATE || code == OMP_CLAUSE_LASTPRIVATE ||
                        (code == OMP_CLAUSE_FIRSTPRIVATE && !is_target);
    if (copies && is_assumed_shape(OMP_CLAUSE_DECL(node))) {
      sorry_at(EXPR_LOCATION(region),
               "a private copy of %qD, an assumed-shape array of a %<bind(c)%> procedure",
               OMP_CLAUSE_DECL(node));
    }
  });
}

// Inside `parallel`, GCC reads a dummy argument's descriptor through the outer function's
// variable.
void copy_device_arguments(tree* data) {
  for (tree clause : clauses_in(OMP_CLAUSES(*data))) {
    tree argument =
        OMP_CLAUSE_CODE(clause) == OMP_CLAUSE_USE_DEVICE_ADDR ? OMP_CLAUSE_DECL(clause) : NULL_TREE;
    if (!argument || !POINTER_TYPE_P(TREE_TYPE(argument)) || !has_descriptor(argument)) continue;
    unshare_clauses(*data);
    data = use_local_copy(data, argument, DECL_NAME(argument),
                          [&](tree node) { return node == argument; });
    tree copy = OMP_CLAUSE_DECL(clause);
    DECL_ARTIFICIAL(copy) = 0;
    DECL_LANG_SPECIFIC(copy) = DECL_LANG_SPECIFIC(argument);  // whether it is optional
    TREE_ADDRESSABLE(copy) = TREE_ADDRESSABLE(argument);
  }
}

}  // namespace

void repair_fortran_items(tree* body) {
  for (tree* place : innermost_first(body, is_device_directive)) {
    tree directive = *place;
    drop_attached_arrays(directive);
    measure_strings(directive);
    if (is_compute_construct(directive)) {
      keep_declared_descriptors(directive);
      refuse_private_shapes(directive);
    }
    if (TREE_CODE(directive) == OMP_TARGET_UPDATE) update_targets(directive);
    if (TREE_CODE(directive) == OMP_TARGET_DATA) copy_device_arguments(place);
  }
}

}  // namespace gangway::plugin
