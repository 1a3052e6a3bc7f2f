// SPDX-License-Identifier: GPL-3.0-or-later
// What is known about the function around a region.
#pragma once

#include "gcc-plugin/gimple/liveness.h"
#include "gcc-plugin/gimple/usage.h"

namespace gangway::plugin {

// Describes the function as it was before any of its regions was lowered.
class HostFunction {
 public:
  explicit HostFunction(gimple_seq body);

  // Whether the variable is automatic, and only statements that name it can reach it.  Such a one
  // is on the device only during a region that maps it.
  [[nodiscard]] bool is_confined(tree variable) const;
  // For a confined variable.
  bool is_read_after(tree variable, const gomp_target* region);
  // Whether a region assigns to it, or to what it refers to.
  [[nodiscard]] bool is_set_by_a_region(tree variable) const;
  // The variable, and all others that a pointer in it may have come from.
  std::vector<tree> sources_of(tree variable) const;

 private:
  void note_lasting_clauses(gimple* statement);

  Liveness liveness_;
  Usage usage_;
  Usage usage_in_regions_;  // in Fortran
  VariableSet in_lasting_clauses_;
  std::unordered_map<tree, std::vector<tree>> assigned_from_;
};

}  // namespace gangway::plugin
