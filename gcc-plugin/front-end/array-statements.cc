// SPDX-License-Identifier: GPL-3.0-or-later
#include "gcc-plugin/front-end/array-statements.h"

#include "gcc-plugin/front-end/array-reductions.h"
#include "gcc-plugin/front-end/array-storage.h"
#include "gcc-plugin/front-end/expressions.h"
#include "gcc-plugin/trees.h"

namespace gangway::plugin {

void rewrite_array_statements(tree* body, bool has_plain_loops) {
  if (has_plain_loops) rewrite_extremes(body);
  if (has_attribute(current_function_decl, "omp declare target")) keep_array_storage(body);
  walk_nodes(body, [](tree& node) {
    const tree_code code = TREE_CODE(node);
    if (code == OACC_KERNELS) {
      rewrite_reductions(&OMP_BODY(node));
      forbid_reallocations(node);
    }
    if (is_compute_construct(node)) keep_array_storage(&OMP_BODY(node));
    return code != OACC_KERNELS;
  });
}

}  // namespace gangway::plugin
