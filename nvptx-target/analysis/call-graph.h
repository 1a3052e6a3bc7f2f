// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <set>

#include "nvptx-target/ir/ir.h"

namespace gangway::analysis {

// The direct calls among the functions that some roots can reach.
class CallGraph {
 public:
  CallGraph(const ir::Module& module, const std::vector<ir::Function*>& roots);
  // From all of the module's functions.
  explicit CallGraph(const ir::Module& module);

  // Callees stand before their callers, except around a cycle.
  [[nodiscard]] const std::vector<ir::Function*>& bottom_up() const { return order_; }
  [[nodiscard]] bool is_recursive(const ir::Function* function) const {
    return recursive_.contains(function);
  }

 private:
  unsigned visit(const ir::Module& module, ir::Function* function);

  std::vector<ir::Function*> order_;
  std::set<const ir::Function*> recursive_;
  // Tarjan's search: the functions whose component is open, and each function's number.
  std::vector<ir::Function*> open_;
  std::map<const ir::Function*, unsigned> numbers_;
};

}  // namespace gangway::analysis
