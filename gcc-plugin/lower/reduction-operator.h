// SPDX-License-Identifier: GPL-3.0-or-later
// The operator of a reduction clause, on one scalar type.
#pragma once

#include "gcc-plugin/gimple/emitter.h"

namespace gangway::plugin {

class ReductionOperator {
 public:
  static bool is_supported(tree_code code, tree type);
  ReductionOperator(tree_code code, tree type);

  [[nodiscard]] tree type() const { return type_; }
  [[nodiscard]] tree identity() const;
  [[nodiscard]] tree joined(tree left, tree right) const;

  // A value as the one or two numbers that combiner() works on, and back.
  [[nodiscard]] std::vector<tree> parts_of(tree value) const;
  [[nodiscard]] tree value_of(const std::vector<tree>& parts) const;
  [[nodiscard]] ir::Op combiner() const;
  [[nodiscard]] bool is_complex_product() const;

  // Both join `value` into *address: a gang's result, or one thread's at once.
  void combine(Emitter& out, tree address, tree value) const;
  void join_atomically(Emitter& out, tree address, tree value) const;

 private:
  [[nodiscard]] bool is_logical() const { return truth_value_p(code_); }
  // Whether combiner() may work on a variable as it is.  Any number but zero is true.
  [[nodiscard]] bool works_in_memory() const;
  void for_each_part(tree address, tree value, const std::function<void(tree, tree)>& emit) const;

  tree type_;
  tree_code code_;
};

}  // namespace gangway::plugin
