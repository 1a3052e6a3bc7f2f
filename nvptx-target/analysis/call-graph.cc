// SPDX-License-Identifier: GPL-3.0-or-later
#include "nvptx-target/analysis/call-graph.h"

#include <algorithm>

namespace gangway::analysis {

CallGraph::CallGraph(const ir::Module& module, const std::vector<ir::Function*>& roots) {
  for (ir::Function* root : roots) visit(module, root);
}

CallGraph::CallGraph(const ir::Module& module) {
  for (const auto& [name, function] : module.functions) visit(module, function.get());
}

// Returns the lowest number of an open function that this one reaches.
unsigned CallGraph::visit(const ir::Module& module, ir::Function* function) {
  static constexpr unsigned closed = ~0U;
  const auto [entry, is_new] = numbers_.try_emplace(function, numbers_.size());
  const unsigned number = entry->second;
  if (!is_new) return number;

  open_.push_back(function);
  unsigned lowest = closed;
  for (const ir::Value* instruction : function->instructions())
    if (ir::Function* callee = module.callee(*instruction))
      lowest = std::min(lowest, visit(module, callee));
  if (lowest <= number) recursive_.insert(function);
  if (lowest < number) return lowest;
  do {
    order_.push_back(open_.back());
    open_.pop_back();
    numbers_[order_.back()] = closed;
  } while (order_.back() != function);
  return closed;
}

}  // namespace gangway::analysis
