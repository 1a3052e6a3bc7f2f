// SPDX-License-Identifier: GPL-3.0-or-later
#include "gcc-plugin/front-end/items.h"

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

// Inside `parallel`, GCC reads a dummy argument's descriptor through the outer function's
// parameter.
void copy_device_arguments(tree* data) {
  for (tree clause : clauses_in(OMP_CLAUSES(*data))) {
    tree argument =
        OMP_CLAUSE_CODE(clause) == OMP_CLAUSE_USE_DEVICE_ADDR ? OMP_CLAUSE_DECL(clause) : NULL_TREE;
    if (!argument || TREE_CODE(TREE_TYPE(argument)) != REFERENCE_TYPE ||
        TREE_CODE(argument) != PARM_DECL || !has_descriptor(argument))
      continue;
    unshare_clauses(*data);
    data = use_local_copy(data, argument, DECL_NAME(argument),
                          [&](tree node) { return node == argument; });
    DECL_ARTIFICIAL(OMP_CLAUSE_DECL(clause)) = 0;
    TREE_ADDRESSABLE(OMP_CLAUSE_DECL(clause)) = TREE_ADDRESSABLE(argument);
  }
}

}  // namespace

void repair_items(tree* body) {
  hash_set<tree> visited;
  walk_nodes(body, [&](tree& node) {
    if (visited.add(node)) return false;
    if (!is_device_directive(node)) return true;
    if (lang_GNU_Fortran()) {
      drop_attached_arrays(node);
      if (TREE_CODE(node) == OMP_TARGET_UPDATE) update_targets(node);
      if (TREE_CODE(node) == OMP_TARGET_DATA) copy_device_arguments(&node);
    } else {
      measure_biases(node);
    }
    return true;
  });
}

}  // namespace gangway::plugin
