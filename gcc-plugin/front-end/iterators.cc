// SPDX-License-Identifier: GPL-3.0-or-later
#include "gcc-plugin/front-end/iterators.h"

#include "gcc-plugin/front-end/expressions.h"
#include "gcc-plugin/gimple/usage.h"

namespace gangway::plugin {
namespace {

constexpr const char* mark = "gangway iterator";
bool has_marked = false;

}  // namespace

void mark_iterators(tree body) {
  VariableSet named;
  // The gimplifier makes the iterators of `distribute parallel for` firstprivate, as of `loop`.
  bool is_composite = false;
  visit_nodes(body, [&](tree node) {
    const tree_code code = TREE_CODE(node);
    if (code != OMP_PARALLEL && code != OMP_FOR && code != OMP_DISTRIBUTE && code != OMP_SIMD)
      return;
    named.merge(named_variables(OMP_CLAUSES(node)));
    if (code == OMP_PARALLEL) return;
    if (std::exchange(is_composite, !OMP_FOR_INIT(node)) || !OMP_FOR_ORIG_DECLS(node)) return;
    for (int i = 0; i < TREE_VEC_LENGTH(OMP_FOR_ORIG_DECLS(node)); ++i) {
      tree entry = TREE_VEC_ELT(OMP_FOR_ORIG_DECLS(node), i);
      tree iterator = TREE_CODE(entry) == TREE_LIST ? TREE_PURPOSE(entry) : NULL_TREE;
      if (!iterator || (named.contains(iterator) && !TREE_ADDRESSABLE(TREE_TYPE(iterator))))
        continue;
      add_attribute(iterator, mark);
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
