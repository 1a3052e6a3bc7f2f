// SPDX-License-Identifier: GPL-3.0-or-later
// Fortran's `cshift` and `eoshift` by a scalar, as loops with affine subscripts.
#pragma once

#include "gcc-plugin/front-end/expressions.h"

namespace gangway::plugin {

class Shift {
 public:
  // Nothing unless the call shifts numbers or logical values along a constant dimension.
  static std::optional<Shift> of(tree call, const std::vector<tree>& arguments);

  // The descriptor that the call fills.
  [[nodiscard]] tree result() const { return result_; }
  // Gives that its bounds and storage, as the library would.
  void allocate_result(Block& block) const;
  // Tests whether an array has no storage or another shape.
  [[nodiscard]] tree does_not_fit(tree descriptor) const;
  void store_in(tree descriptor, Block& block) const;

 private:
  tree result_ = NULL_TREE;
  tree source_ = NULL_TREE;
  tree element_type_ = NULL_TREE;
  tree distance_ = NULL_TREE;
  tree boundary_ = NULL_TREE;  // null if the shift is circular
  std::size_t dimension_ = 0;
};

}  // namespace gangway::plugin
