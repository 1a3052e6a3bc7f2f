// SPDX-License-Identifier: GPL-3.0-or-later
#include "gcc-plugin/front-end/routine-constants.h"

#include "gcc-plugin/trees.h"

namespace gangway::plugin {
namespace {

tree declare_if_constant(tree* operand, int* /*walk_subtrees*/, void* /*data*/) {
  tree decl = *operand;
  if (VAR_P(decl) && is_global_var(decl) && is_constant_data(decl) &&
      !has_attribute(decl, "omp declare target link"))
    add_attribute(decl, "omp declare target");
  return NULL_TREE;
}

}  // namespace

void declare_constants_of_routine(tree function) {
  if (oacc_get_fn_attrib(function))
    walk_tree_without_duplicates(&DECL_SAVED_TREE(function), declare_if_constant, nullptr);
}

}  // namespace gangway::plugin
