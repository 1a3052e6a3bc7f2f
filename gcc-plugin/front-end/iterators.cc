// SPDX-License-Identifier: GPL-3.0-or-later
#include "gcc-plugin/front-end/iterators.h"

#include "gcc-plugin/front-end/expressions.h"
#include "gcc-plugin/gimple/copies.h"
#include "gcc-plugin/gimple/usage.h"

namespace gangway::plugin {
namespace {

constexpr const char* mark = "gangway iterator";
bool has_marked = false;

void evaluate(tree& bound) {
  const auto is_address = [](tree node) { return TREE_CODE(node) == ADDR_EXPR; };
  if (TREE_CODE(bound) == TREE_VEC || !find_node(&bound, is_address)) return;
  tree type = TREE_TYPE(bound);
  bound = build4(TARGET_EXPR, type, new_variable(type), bound, NULL_TREE, NULL_TREE);
}

}  // namespace

void evaluate_pointer_bounds(tree region) {
  visit_nodes(region, [](tree loop) {
    const std::vector<tree> indexes = indexes_of(loop);
    for (size_t i = 0; i < indexes.size(); ++i) {
      if (!POINTER_TYPE_P(TREE_TYPE(indexes[i]))) continue;
      for (tree bounds : {OMP_FOR_INIT(loop), OMP_FOR_COND(loop)})
        evaluate(TREE_OPERAND(TREE_VEC_ELT(bounds, i), 1));
    }
  });
}

bool has_own_copying(tree iterator) { return TREE_ADDRESSABLE(Object(iterator).type()); }

void mark_iterators(tree region) {
  VariableSet named;
  // The gimplifier makes the iterators of `distribute parallel for` firstprivate, as of `loop`.
  bool is_composite = false;
  visit_nodes(region, [&](tree node) {
    const tree_code code = TREE_CODE(node);
    if (code != OMP_PARALLEL && code != OMP_FOR && code != OMP_DISTRIBUTE && code != OMP_SIMD)
      return;
    named.merge(named_variables(OMP_CLAUSES(node)));
    if (code == OMP_PARALLEL) return;
    if (std::exchange(is_composite, !OMP_FOR_INIT(node))) return;
    for (const tree* iterator : class_iterators_of(node)) {
      if (named.contains(*iterator) && !has_own_copying(*iterator)) continue;
      add_attribute(*iterator, mark);
      has_marked = true;
    }
  });
}

std::vector<tree> iterators_in(const gomp_for* loop) {
  std::vector<tree> iterators;
  if (!has_marked) return iterators;
  const Usage usage(gimple_omp_body(loop));
  const VariableSet own = declared_variables(gimple_omp_body(loop));
  for (const auto& [variable, use] : usage.all())
    if (has_attribute(variable, mark) && !own.contains(variable)) iterators.push_back(variable);
  return iterators;
}

}  // namespace gangway::plugin
