// SPDX-License-Identifier: GPL-3.0-or-later
#include "gcc-plugin/front-end/c-items.h"

#include "gcc-plugin/front-end/expressions.h"
#include "gcc-plugin/gimple/emitter.h"

namespace gangway::plugin {
namespace {

// For `p[2:4][0:n]`, where `p` points to rows, GCC 14 leaves the first subscript out of the bias.
void measure_biases(tree directive) {
  for (tree data : clauses_in(*clause_chain(directive))) {
    tree base = OMP_CLAUSE_CHAIN(data);
    if (!is_map(base, {GOMP_MAP_FIRSTPRIVATE_POINTER, GOMP_MAP_FIRSTPRIVATE_REFERENCE,
                       GOMP_MAP_ATTACH_DETACH}) ||
        TREE_CODE(OMP_CLAUSE_DECL(data)) != ARRAY_REF)
      continue;
    tree pointer = OMP_CLAUSE_DECL(base);
    if (refers_to_pointer(pointer)) pointer = build_simple_mem_ref(pointer);
    tree type = TREE_TYPE(pointer);
    if (TREE_CODE(type) == POINTER_TYPE && TREE_CODE(TREE_TYPE(type)) == ARRAY_TYPE) {
      OMP_CLAUSE_SIZE(base) = fold_convert(
          sizetype, in_long(MINUS_EXPR, build_fold_addr_expr(OMP_CLAUSE_DECL(data)), pointer));
    }
  }
}

// For a pointer or reference that is a constant, the variable that it leads into; else null.
tree constant_target(tree pointer) {
  if (!VAR_P(pointer) || !POINTER_TYPE_P(TREE_TYPE(pointer)) || !TREE_READONLY(pointer) ||
      !DECL_INITIAL(pointer) || !TREE_CONSTANT(DECL_INITIAL(pointer)))
    return NULL_TREE;
  const tree* target = find_node(&DECL_INITIAL(pointer), [](tree node) { return VAR_P(node); });
  return target ? *target : NULL_TREE;
}

// GCC puts such a pointer's value in its place, though a clause gives it another.  If it optimises,
// C has done so already.
void follow_constant_pointers(tree* place) {
  tree directive = *place;
  for (tree clause : clauses_in(*clause_chain(directive))) {
    const omp_clause_code code = OMP_CLAUSE_CODE(clause);
    const bool is_address = code == OMP_CLAUSE_USE_DEVICE_PTR || code == OMP_CLAUSE_USE_DEVICE_ADDR;
    const bool is_base =
        is_compute_construct(directive) && is_map(clause, {GOMP_MAP_FIRSTPRIVATE_POINTER});
    tree pointer = is_address || is_base ? named_variable(clause) : NULL_TREE;
    tree target = pointer ? constant_target(pointer) : NULL_TREE;
    if (!target) continue;
    place = use_local_copy(place, pointer, DECL_NAME(pointer),
                           [&](tree node) { return node == pointer; });
    DECL_ARTIFICIAL(OMP_CLAUSE_DECL(clause)) = 0;
    if (lang_GNU_CXX() || !optimize || !mentions(OMP_BODY(directive), target)) continue;
    if (is_address) {
      sorry_at(OMP_CLAUSE_LOCATION(clause),
               "a device address for %qD, which GCC has replaced by its constant value", pointer);
    } else if (!is_declared_on_device(target) &&
               !named_variables(OMP_CLAUSES(directive)).contains(target)) {
      map_implicitly(directive, target, NULL_TREE);
    }
  }
}

}  // namespace

void repair_c_items(tree* body) {
  for (tree* directive : innermost_first(body, is_device_directive)) {
    measure_biases(*directive);
    follow_constant_pointers(directive);
  }
}

}  // namespace gangway::plugin
