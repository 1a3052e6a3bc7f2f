// SPDX-License-Identifier: GPL-3.0-or-later
#include "gcc-plugin/front-end/refusals.h"

#include "gcc-plugin/front-end/expressions.h"
#include "gcc-plugin/front-end/fortran-items.h"
#include "gcc-plugin/front-end/polymorphic-items.h"
#include "gcc-plugin/front-end/stored-pointers.h"
#include "gcc-plugin/gcc-versions.h"
#include "gcc-plugin/gimple/copies.h"
#include "gcc-plugin/gimple/structures.h"

namespace gangway::plugin {
namespace {

// For any node.  An allocatable whose length is some variable's looks the same.
bool has_strings_of_deferred_length(tree array) {
  // gfortran has this flag on the pointers of other lengths.
  if (!is_variable(array) || DECL_ARTIFICIAL(array) || !has_descriptor(array) ||
      DECL_LANG_FLAG_6(array))
    return false;
  tree element = element_type_of(array);
  return TREE_CODE(element) == ARRAY_TYPE && int_size_in_bytes(element) < 0 &&
         TYPE_MAX_VALUE(TYPE_DOMAIN(element)) &&
         TREE_CODE(TYPE_MAX_VALUE(TYPE_DOMAIN(element))) != PARM_DECL;
}

// Only some clauses for all of such an array are right.
void refuse_deferred_lengths(tree directive) {
  const auto is_component = [](tree node) {
    return TREE_CODE(node) == COMPONENT_REF && is_descriptor(TREE_TYPE(node)) && length_of(node);
  };
  bool is_wrong = false;
  VariableSet whole;
  for (const std::vector<tree>& group : groups_of(*clause_chain(directive))) {
    if (!is_about_data(group.front())) continue;
    tree& last = OMP_CLAUSE_DECL(group.back());
    const bool is_section = section_in(group.front());
    is_wrong |= (is_section || is_openacc(directive)) && find_node(&last, is_component);
    const tree* array = find_node(&last, has_strings_of_deferred_length);
    if (array && !is_section && measures_deferred_lengths) whole.insert(*array);
  }
  tree* root = is_compute_construct(directive) ? &directive : clause_chain(directive);
  if (is_wrong || find_node(root, [&](tree node) {
        return has_strings_of_deferred_length(node) && !whole.contains(node);
      })) {
    sorry_at(EXPR_LOCATION(directive),
             "an array of %<character(len=:)%> on the device, whose size GCC gets wrong");
  }
}

// GCC would copy only the descriptor or the container.  The region's own items are Gangway's to
// pass, and gfortran has code of its own for OpenMP's `firstprivate` of a `class` scalar.
void refuse_shallow_copy(tree clause, tree region) {
  const omp_clause_code code = OMP_CLAUSE_CODE(clause);
  if (code != OMP_CLAUSE_PRIVATE && code != OMP_CLAUSE_FIRSTPRIVATE &&
      code != OMP_CLAUSE_LASTPRIVATE)
    return;
  const bool is_own = std::ranges::count(clauses_in(OMP_CLAUSES(region)), clause) > 0;
  if (is_assumed_shape(OMP_CLAUSE_DECL(clause)) && !is_own) {
    sorry_at(EXPR_LOCATION(region),
             "a private copy of %qD, an assumed-shape array of a %<bind(c)%> procedure",
             OMP_CLAUSE_DECL(clause));
  }
  tree variable = polymorphic_variable(OMP_CLAUSE_DECL(clause));
  tree container = variable ? Object(variable).type() : NULL_TREE;
  if (!variable || is_class_pointer(container)) return;
  if (code != OMP_CLAUSE_FIRSTPRIVATE || is_openacc(region) ||
      !(is_own || (!is_class_array(container) && !is_optional(variable))))
    sorry_at(EXPR_LOCATION(region), "a private copy of %qD, which is polymorphic", variable);
}

// gfortran's code for joining the copies takes the value for a pointer.
void refuse_declared_reduction(tree clause) {
  if (OMP_CLAUSE_CODE(clause) == OMP_CLAUSE_REDUCTION &&
      OMP_CLAUSE_REDUCTION_CODE(clause) == ERROR_MARK &&
      is_dummy_allocatable_scalar(OMP_CLAUSE_DECL(clause))) {
    sorry_at(OMP_CLAUSE_LOCATION(clause),
             "a user-defined reduction on %qD, a dummy argument that is an allocatable scalar",
             OMP_CLAUSE_DECL(clause));
  }
}

// gfortran is given no original to take the shape of a task's copy from.
void refuse_task_reduction(tree clause, bool is_on_taskloop) {
  const omp_clause_code code = OMP_CLAUSE_CODE(clause);
  const bool is_for_tasks =
      code == OMP_CLAUSE_IN_REDUCTION ||
      (code == OMP_CLAUSE_REDUCTION && (is_on_taskloop || OMP_CLAUSE_REDUCTION_TASK(clause)));
  if (is_for_tasks && lang_hooks.decls.omp_allocatable_p(OMP_CLAUSE_DECL(clause))) {
    sorry_at(OMP_CLAUSE_LOCATION(clause), "a task reduction on %qD, which is allocatable",
             OMP_CLAUSE_DECL(clause));
  }
}

// For `rows[i][0:n]`, GCC measures the section's offset from `rows`, and makes that private.
void refuse_reduced_row(tree clause) {
  if (OMP_CLAUSE_CODE(clause) != OMP_CLAUSE_REDUCTION ||
      TREE_CODE(OMP_CLAUSE_DECL(clause)) != MEM_REF)
    return;
  tree section = OMP_CLAUSE_DECL(clause);
  tree variable = root_of(section);
  const auto is_row = [&](tree node) {
    return REFERENCE_CLASS_P(node) && member_with(node) && root_variable(node) == variable;
  };
  if (variable && find_node(&TREE_OPERAND(section, 0), is_row)) {
    sorry_at(OMP_CLAUSE_LOCATION(clause),
             "a reduction on what an element of %qD points to; use a local pointer", variable);
  }
}

// C++ leaves the member's name in the clause, with no object.
void refuse_reference_dependences(tree directive) {
  for (tree clause : clauses_in(*clause_chain(directive))) {
    if (OMP_CLAUSE_CODE(clause) != OMP_CLAUSE_DEPEND) continue;
    const tree* conversion = find_node(&OMP_CLAUSE_DECL(clause), [](tree node) {
      return UNARY_CLASS_P(node) && TREE_CODE(TREE_OPERAND(node, 0)) == FIELD_DECL;
    });
    if (!conversion) continue;
    sorry_at(OMP_CLAUSE_LOCATION(clause),
             "a dependence on %qD, a member that is a reference; use a local reference",
             TREE_OPERAND(*conversion, 0));
  }
}

// GCC gives such a function of GNU C the original of a loop's variable, and crashes on its address.
void refuse_nested_functions(tree region) {
  VariableSet indexes;
  std::vector<tree> functions;
  std::unordered_set<tree> callees;
  std::unordered_set<tree> pointed_to;
  visit_nodes(region, [&](tree node) {
    const tree_code code = TREE_CODE(node);
    for (tree index : indexes_of(node)) indexes.insert(index);
    if (code == CALL_EXPR) callees.insert(CALL_EXPR_FN(node));
    if (code == ADDR_EXPR && !callees.contains(node)) pointed_to.insert(TREE_OPERAND(node, 0));
    tree decl = code == DECL_EXPR ? DECL_EXPR_DECL(node) : NULL_TREE;
    if (decl && TREE_CODE(decl) == FUNCTION_DECL && DECL_SAVED_TREE(decl))
      functions.push_back(decl);
  });
  for (tree function : functions) {
    const tree* variable = find_node(&DECL_SAVED_TREE(function), [&](tree node) {
      return is_variable(node) && auto_var_in_fn_p(node, current_function_decl) &&
             (indexes.contains(node) || pointed_to.contains(function));
    });
    if (variable) {
      sorry_at(DECL_SOURCE_LOCATION(function),
               "%qD in a function that is defined inside a region; pass it as an argument",
               *variable);
    }
  }
}

}  // namespace

void refuse_wrong_directives(tree* body) {
  for (tree* place : innermost_first(body, is_device_directive)) {
    tree directive = *place;
    if (lang_GNU_Fortran()) refuse_deferred_lengths(directive);
    if (lang_GNU_CXX()) refuse_reference_dependences(directive);
    if (!is_compute_construct(directive)) continue;
    if (lang_GNU_C()) refuse_nested_functions(directive);
    const int before = sorrycount;
    std::unordered_set<tree> on_taskloops;
    visit_nodes(directive, [&](tree node) {
      if (TREE_CODE(node) == OMP_TASKLOOP)
        for (tree clause : clauses_in(OMP_FOR_CLAUSES(node))) on_taskloops.insert(clause);
      // A combined construct repeats its clauses.
      if (TREE_CODE(node) != OMP_CLAUSE || sorrycount > before) return;
      if (!lang_GNU_Fortran()) return refuse_reduced_row(node);
      refuse_shallow_copy(node, directive);
      refuse_declared_reduction(node);
      refuse_task_reduction(node, on_taskloops.contains(node));
    });
  }
}

}  // namespace gangway::plugin
