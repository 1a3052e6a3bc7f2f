// SPDX-License-Identifier: GPL-3.0-or-later
#include "gcc-plugin/front-end/section-reductions.h"

#include "gcc-plugin/front-end/expressions.h"
#include "gcc-plugin/gcc-versions.h"
#include "gcc-plugin/gimple/clauses.h"
#include "gcc-plugin/gimple/statements.h"

namespace gangway::plugin {
namespace {

bool is_section_reduction(tree clause) {
  return OMP_CLAUSE_CODE(clause) == OMP_CLAUSE_REDUCTION &&
         TREE_CODE(OMP_CLAUSE_DECL(clause)) == MEM_REF;
}

// Makes a construct use a copy of the pointer that `reference` leads to, and returns its new place.
tree* copy_pointer(tree* construct, tree reference) {
  tree target = build1(INDIRECT_REF, TREE_TYPE(TREE_TYPE(reference)), reference);
  return use_local_copy(construct, target, DECL_NAME(reference),
                        [&](tree node) { return reference_of(node) == reference; });
}

// The `copy` clause that a reduction on this section implies.
void map_section(tree region, tree section, location_t location) {
  const auto add_map = [&](gomp_map_kind kind, tree item, tree size) {
    prepend_clause(clause_chain(region), build_map_clause(kind, item, size, location));
  };
  tree variable = root_of(section);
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
    add_map(GOMP_MAP_FIRSTPRIVATE_POINTER, variable, bias);
    add_map(GOMP_MAP_TOFROM, build1(INDIRECT_REF, element, start),
            size_binop(MULT_EXPR, count, TYPE_SIZE_UNIT(element)));
  }
}

// `acc loop seq`, with these clauses and one iteration.
tree loop_around(tree body, tree clauses, location_t location) {
  tree counter = new_variable(integer_type_node);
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
  return bind(counter, loop);
}

// The variables that a region declares, makes private or may assign.
VariableSet changing_variables(tree region) {
  VariableSet variables;
  const auto add = [&](tree place) {
    while (handled_component_p(place) || location_wrapper_p(place)) place = TREE_OPERAND(place, 0);
    if (reference_of(place)) place = reference_of(place);
    if (is_variable(place)) variables.insert(place);
  };
  walk_nodes(&region, [&](tree& node) {
    switch (TREE_CODE(node)) {
      case BIND_EXPR:
        for (tree decl : declared_by(node)) add(decl);
        break;
      case OMP_CLAUSE:
        if (OMP_CLAUSE_CODE(node) == OMP_CLAUSE_PRIVATE) add(OMP_CLAUSE_DECL(node));
        break;
      case ADDR_EXPR:
      case MODIFY_EXPR:
      case POSTDECREMENT_EXPR:
      case POSTINCREMENT_EXPR:
      case PREDECREMENT_EXPR:
      case PREINCREMENT_EXPR: add(TREE_OPERAND(node, 0)); break;
      default: break;
    }
    return true;
  });
  return variables;
}

// Whether the host can tell, before the region, which section an inner loop will reduce.
bool is_known_before(tree section, const VariableSet& changing) {
  bool is_known = true;
  for (tree part : {section, last_array_index(TREE_TYPE(section))}) {
    walk_nodes(&part, [&](tree& node) {
      const bool reads_memory = (TREE_CODE(node) == INDIRECT_REF && !reference_of(node)) ||
                                TREE_CODE(node) == ARRAY_REF || TREE_CODE(node) == CALL_EXPR;
      return is_known &= !reads_memory && !(is_variable(node) && changing.contains(node));
    });
  }
  return is_known;
}

// The clauses that imply a `copy`: the region's own, and its loops' on what a pointer leads to.
std::vector<tree> reductions_to_map(tree region) {
  std::vector<tree> clauses;
  for (tree clause = OMP_CLAUSES(region); clause; clause = OMP_CLAUSE_CHAIN(clause))
    if (is_section_reduction(clause)) clauses.push_back(clause);
  std::optional<VariableSet> changing;
  walk_nodes(&OMP_BODY(region), [&](tree& node) {
    if (TREE_CODE(node) != OMP_CLAUSE || !is_section_reduction(node)) return true;
    if (!changing) changing = changing_variables(region);
    tree variable = root_of(OMP_CLAUSE_DECL(node));
    if (variable && POINTER_TYPE_P(TREE_TYPE(variable)) &&
        is_known_before(OMP_CLAUSE_DECL(node), *changing))
      clauses.push_back(node);
    return true;
  });
  return clauses;
}

// The two clauses of a combined construct share the parts of a length, which the gimplifier then
// rewrites in place.
void unshare_length(tree section) {
  tree last = last_array_index(TREE_TYPE(section));
  if (TREE_CODE(last) == SAVE_EXPR) TREE_OPERAND(last, 0) = unshare_expr(TREE_OPERAND(last, 0));
}

// The gimplifier takes such a reduction on a loop, but not on the region.
void repair_region(tree* statement, const VariableSet& device_pointers) {
  tree region = *statement;
  for (tree clause : reductions_to_map(region)) {
    unshare_length(OMP_CLAUSE_DECL(clause));
    tree variable = root_of(OMP_CLAUSE_DECL(clause));
    if (!variable || named_variables(OMP_CLAUSES(region)).contains(variable) ||
        device_pointers.contains(variable))
      continue;
    if (refers_to_pointer(variable)) statement = copy_pointer(statement, variable);
    map_section(region, OMP_CLAUSE_DECL(clause), OMP_CLAUSE_LOCATION(clause));
  }
  tree moved = NULL_TREE;
  for (tree clause : remove_clauses(&OMP_CLAUSES(region), is_section_reduction))
    OMP_CLAUSE_CHAIN(clause) = std::exchange(moved, clause);
  if (moved) OMP_BODY(region) = loop_around(OMP_BODY(region), moved, EXPR_LOCATION(region));
}

void repair_loop(tree* statement) {
  for (tree clause = OMP_FOR_CLAUSES(*statement); clause; clause = OMP_CLAUSE_CHAIN(clause)) {
    tree variable = is_section_reduction(clause) ? root_of(OMP_CLAUSE_DECL(clause)) : NULL_TREE;
    if (variable && refers_to_pointer(variable)) statement = copy_pointer(statement, variable);
  }
}

// `device_pointers` are those in the `deviceptr` clauses of the data constructs around.
void repair(tree* statements, const VariableSet& device_pointers) {
  hash_set<tree> visited;
  walk_nodes(statements, [&](tree& node) {
    tree construct = node;
    if (!EXPR_P(construct) && TREE_CODE(construct) != STATEMENT_LIST) return true;
    if (visited.add(construct)) return false;
    VariableSet inner;
    switch (TREE_CODE(construct)) {
      case OACC_DATA:
        inner = device_pointers;
        for (tree clause = OMP_CLAUSES(construct); clause; clause = OMP_CLAUSE_CHAIN(clause))
          if (is_map(clause, {GOMP_MAP_FORCE_DEVICEPTR})) inner.insert(OMP_CLAUSE_DECL(clause));
        break;
      case OACC_KERNELS:
      case OACC_PARALLEL:
      case OACC_SERIAL: repair_region(&node, device_pointers); break;
      case OACC_LOOP: repair_loop(&node); break;
      default: return true;
    }
    repair(&OMP_BODY(construct), inner);
    return false;
  });
}

// A reduction shares the bounds of its section with the clause that maps it.  GCC 14 comes to the
// region's body first, and would compute them only there.
void evaluate_shared_bounds(tree* statement) {
  tree region = *statement;
  std::unordered_set<tree> in_sections;
  visit_nodes(OMP_BODY(region), [&](tree clause) {
    if (TREE_CODE(clause) != OMP_CLAUSE || !is_section_reduction(clause)) return;
    tree section = OMP_CLAUSE_DECL(clause);
    for (tree part : {section, last_array_index(TREE_TYPE(section))})
      visit_nodes(part, [&](tree node) { in_sections.insert(node); });
  });
  visit_nodes(OMP_CLAUSES(region), [&](tree bound) {
    if (TREE_CODE(bound) == SAVE_EXPR && in_sections.erase(bound))
      *statement = build2(COMPOUND_EXPR, void_type_node, bound, *statement);
  });
}

}  // namespace

void repair_section_reductions(tree* body) {
  if (flag_openacc) repair(body, {});
  for (tree* region : innermost_first(body, is_compute_construct)) evaluate_shared_bounds(region);
}

}  // namespace gangway::plugin
