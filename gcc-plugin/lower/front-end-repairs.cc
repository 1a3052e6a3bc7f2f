// SPDX-License-Identifier: GPL-3.0-or-later
#include "gcc-plugin/lower/front-end-repairs.h"

#include "gcc-plugin/gcc-versions.h"
#include "gcc-plugin/lower/statements.h"
#include "gcc-plugin/lower/structures.h"

namespace gangway::plugin {
namespace {

bool is_mapped(tree variable, tree clauses) {
  for (tree clause = clauses; clause; clause = OMP_CLAUSE_CHAIN(clause)) {
    if (OMP_CLAUSE_CODE(clause) == OMP_CLAUSE_MAP && OMP_CLAUSE_DECL(clause) == variable)
      return true;
  }
  return false;
}

// C++ maps each lambda that a region mentions, to translate the pointers that it has captured, even
// if a clause names it already.  The mapped copy serves as a private one.
void repair_target(tree target) {
  std::map<tree, tree> maps;
  remove_clauses(&OMP_TARGET_CLAUSES(target), [&](tree clause) {
    const omp_clause_code code = OMP_CLAUSE_CODE(clause);
    if (code != OMP_CLAUSE_FIRSTPRIVATE && code != OMP_CLAUSE_MAP) return false;
    tree variable = OMP_CLAUSE_DECL(clause);
    if (!DECL_P(variable) || !RECORD_OR_UNION_TYPE_P(TREE_TYPE(variable))) return false;
    if (code == OMP_CLAUSE_FIRSTPRIVATE) return is_mapped(variable, OMP_TARGET_CLAUSES(target));
    if (!is_closure(TREE_TYPE(variable))) return false;
    const auto [first, is_first] = maps.try_emplace(variable, clause);
    if (!is_first) OMP_CLAUSE_SET_MAP_KIND(first->second, OMP_CLAUSE_MAP_KIND(clause));
    return !is_first;
  });
}

// The `copy` clause that a reduction on this section implies.  `statement` ends with the region.
void map_section(tree* statement, tree region, tree section, location_t location) {
  const auto add_map = [&](gomp_map_kind kind, tree item, tree size) {
    tree clause = build_map_clause(kind, item, size, location);
    OMP_CLAUSE_CHAIN(clause) = std::exchange(OMP_CLAUSES(region), clause);
  };
  tree variable = root_of(section);
  if (!variable || is_mapped(variable, OMP_CLAUSES(region))) return;
  if (TREE_CODE(TREE_TYPE(variable)) == ARRAY_TYPE) {
    add_map(GOMP_MAP_TOFROM, variable, NULL_TREE);
  } else if (TREE_CODE(TREE_TYPE(variable)) == POINTER_TYPE) {
    tree start =
        fold_build_pointer_plus(unshare_expr(TREE_OPERAND(section, 0)), TREE_OPERAND(section, 1));
    tree bias = fold_build2(MINUS_EXPR, sizetype, fold_convert(sizetype, unshare_expr(start)),
                            fold_convert(sizetype, variable));
    tree element = TREE_TYPE(TREE_TYPE(section));
    tree count = size_binop(PLUS_EXPR, fold_convert(sizetype, last_array_index(TREE_TYPE(section))),
                            size_one_node);
    // The body shares these values, and from GCC 14 on it is gimplified before the map clauses.
    for (tree value : {start, count})
      *statement = build2(COMPOUND_EXPR, void_type_node, unshare_expr(value), *statement);
    add_map(GOMP_MAP_FIRSTPRIVATE_POINTER, variable, bias);
    add_map(GOMP_MAP_TOFROM, build1(INDIRECT_REF, element, start),
            size_binop(MULT_EXPR, count, TYPE_SIZE_UNIT(element)));
  }
}

// `acc loop seq`, with these clauses and one iteration.
tree loop_around(tree body, tree clauses, location_t location) {
  tree counter = create_tmp_var_raw(integer_type_node);
  DECL_CONTEXT(counter) = current_function_decl;
  const auto only = [](tree element) {
    tree list = make_tree_vec(1);
    TREE_VEC_ELT(list, 0) = element;
    return list;
  };
  tree loop = make_node(OACC_LOOP);
  TREE_TYPE(loop) = void_type_node;
  TREE_SIDE_EFFECTS(loop) = 1;
  SET_EXPR_LOCATION(loop, location);
  OMP_FOR_INIT(loop) = only(build2(MODIFY_EXPR, void_type_node, counter, integer_zero_node));
  OMP_FOR_COND(loop) = only(build2(LT_EXPR, boolean_type_node, counter, integer_one_node));
  OMP_FOR_INCR(loop) =
      only(build2(PREINCREMENT_EXPR, integer_type_node, counter, integer_one_node));
  OMP_FOR_BODY(loop) = body;
  OMP_FOR_CLAUSES(loop) = build_omp_clause(location, OMP_CLAUSE_SEQ);
  OMP_CLAUSE_CHAIN(OMP_FOR_CLAUSES(loop)) = clauses;
  tree bind = build3(BIND_EXPR, void_type_node, counter, loop, make_node(BLOCK));
  TREE_SIDE_EFFECTS(bind) = 1;
  return bind;
}

// The gimplifier takes an array reduction on a loop, but not on the region.
void repair_compute_region(tree* statement) {
  tree region = *statement;
  tree moved = NULL_TREE;
  for (tree clause : remove_clauses(&OMP_CLAUSES(region), [](tree clause) {
         return OMP_CLAUSE_CODE(clause) == OMP_CLAUSE_REDUCTION &&
                TREE_CODE(OMP_CLAUSE_DECL(clause)) == MEM_REF;
       })) {
    map_section(statement, region, OMP_CLAUSE_DECL(clause), OMP_CLAUSE_LOCATION(clause));
    OMP_CLAUSE_CHAIN(clause) = std::exchange(moved, clause);
  }
  if (moved) OMP_BODY(region) = loop_around(OMP_BODY(region), moved, EXPR_LOCATION(region));
}

// C wraps some expressions until it folds them, which it forgets to do for an `async` clause.
tree unwrap(tree* node, int* /*walk_inside*/, void* /*data*/) {
  while (TREE_CODE(*node) == C_MAYBE_CONST_EXPR && !TREE_OPERAND(*node, 0))
    *node = TREE_OPERAND(*node, 1);
  return NULL_TREE;
}

// Instantiating a template drops `host_data`, body and all.  It passes through as `data`, which can
// have no use_device clause of its own.
tree disguise_host_data(tree* node, int* /*walk_inside*/, void* /*data*/) {
  if (TREE_CODE(*node) == OACC_HOST_DATA) TREE_SET_CODE(*node, OACC_DATA);
  return NULL_TREE;
}

void restore_host_data(tree data) {
  if (omp_find_clause(OMP_CLAUSES(data), OMP_CLAUSE_USE_DEVICE_PTR))
    TREE_SET_CODE(data, OACC_HOST_DATA);
}

// The functions that are about to be compiled, and so are no templates.
std::set<unsigned> repaired;

tree repair(tree* node, int* /*walk_inside*/, void* /*data*/) {
  const tree_code code = TREE_CODE(*node);
  if (code == OMP_CLAUSE && OMP_CLAUSE_CODE(*node) == OMP_CLAUSE_ASYNC) {
    walk_tree(&OMP_CLAUSE_ASYNC_EXPR(*node), unwrap, nullptr, nullptr);
  }
  if (code == OACC_DATA) restore_host_data(*node);
  if (code == OMP_TARGET) repair_target(*node);
  if (code == OACC_PARALLEL || code == OACC_SERIAL) repair_compute_region(node);
  return NULL_TREE;
}

}  // namespace

void repair_template(tree function) {
  if (repaired.erase(DECL_UID(function)) || !flag_openacc || !lang_GNU_CXX()) return;
  hash_set<tree> visited;
  walk_tree_1(&DECL_SAVED_TREE(function), disguise_host_data, nullptr, &visited, nullptr);
}

void repair_directives(tree function) {
  repaired.insert(DECL_UID(function));
  hash_set<tree> visited;
  walk_tree_1(&DECL_SAVED_TREE(function), repair, nullptr, &visited, nullptr);
}

}  // namespace gangway::plugin
