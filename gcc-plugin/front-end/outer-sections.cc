// SPDX-License-Identifier: GPL-3.0-or-later
#include "gcc-plugin/front-end/outer-sections.h"

#include "gcc-plugin/front-end/expressions.h"
#include "gcc-plugin/front-end/stored-pointers.h"
#include "gcc-plugin/gimple/emitter.h"

namespace gangway::plugin {
namespace {

struct Section {
  tree variable;
  tree base;  // the address from which its subscripts count
};

// Nothing if GCC knows the section, or if it is a member's.
std::optional<Section> section_of(tree item) {
  tree array = item;
  while (TREE_CODE(array) == ARRAY_REF) array = TREE_OPERAND(array, 0);
  if (VAR_P(array)) {
    if (array == item || int_size_in_bytes(TREE_TYPE(array)) >= 0) return std::nullopt;
    return Section{array, build_fold_addr_expr(array)};
  }
  tree base = handled_component_p(array) ? NULL_TREE : base_pointer(array);
  if (base && reference_of(base)) return Section{reference_of(base), base};
  if (!base || !is_variable(base) || array == item) return std::nullopt;
  return Section{base, base};
}

bool is_pointer(tree variable) {
  return TREE_CODE(TREE_TYPE(variable)) == POINTER_TYPE || refers_to_pointer(variable);
}

// The regions that use the variable, and have no clause for it.
std::vector<tree> regions_using(tree variable, tree body) {
  std::vector<tree> regions;
  visit_nodes(body, [&](tree node) {
    if (is_compute_construct(node) && !named_variables(OMP_CLAUSES(node)).contains(variable) &&
        find_node(&OMP_BODY(node), [&](tree part) { return part == variable; }))
      regions.push_back(node);
  });
  return regions;
}

// A pointer may have been exchanged for another by then, so only the bias is kept.
void pass_on(tree* construct) {
  tree data = *construct;
  const location_t location = EXPR_LOCATION(data);
  Block out(location);
  for (tree clause : clauses_in(OMP_CLAUSES(data))) {
    const auto section = maps_data(clause) ? section_of(OMP_CLAUSE_DECL(clause)) : std::nullopt;
    if (!section) continue;
    tree first = build_fold_addr_expr(OMP_CLAUSE_DECL(clause));
    tree bias = fold_convert(sizetype, in_long(MINUS_EXPR, first, section->base));
    // A pointer to the start of a section finds it anyway.
    if (integer_zerop(bias) && is_pointer(section->variable)) continue;
    bias = out.value(bias);
    for (tree region : regions_using(section->variable, OMP_BODY(data))) {
      tree start = fold_build_pointer_plus(
          fold_convert(build_pointer_type(char_type_node), unshare_expr(section->base)), bias);
      prepend_clause(clause_chain(region), build_map_clause(GOMP_MAP_FIRSTPRIVATE_POINTER,
                                                            section->variable, bias, location));
      prepend_clause(
          clause_chain(region),
          build_map_clause(GOMP_MAP_IF_PRESENT, build1(INDIRECT_REF, char_type_node, start),
                           size_one_node, location));
    }
  }
  out.run(data);
  *construct = out.finish();
}

}  // namespace

void inherit_sections(tree* body) {
  std::vector<tree*> constructs;
  hash_set<tree> visited;
  walk_nodes(body, [&](tree& node) {
    if (visited.add(node)) return false;
    if (TREE_CODE(node) == OACC_DATA && !omp_find_clause(OMP_CLAUSES(node), OMP_CLAUSE_IF))
      constructs.push_back(&node);
    return true;
  });
  // The innermost clause for a variable holds.
  std::ranges::reverse(constructs);
  for (tree* construct : constructs) pass_on(construct);
}

}  // namespace gangway::plugin
