// SPDX-License-Identifier: GPL-3.0-or-later
// The variables that a region's clauses give to its body.
#pragma once

#include "gcc-plugin/lower/arguments/arguments.h"
#include "gcc-plugin/lower/privatization.h"

namespace gangway::plugin {

class RegionVariables {
 public:
  RegionVariables(const gomp_target* region, const Arguments& arguments);

  [[nodiscard]] VariableSet gang_private() const;
  // Makes the lowered body use copies of its own, and pointers with what is known about them.
  void apply(gimple_seq* body, const HostFunction& function, location_t location) const;

 private:
  void add(tree clause, bool is_openacc);
  VariableSet restrict_pointers(const Usage& usage, const HostFunction& function) const;

  void omit_copies_back(gimple_seq body, const Usage& usage, const VariableSet& unaliased,
                        const HostFunction& function) const;

  const gomp_target* region_;
  const Arguments& arguments_;
  std::vector<Private> privates_;
  VariableSet variable_length_;  // pointers to such arrays
  VariableSet mapped_;           // whole variables in device memory
  VariableSet pointers_;         // passed by value
};

}  // namespace gangway::plugin
