// SPDX-License-Identifier: GPL-3.0-or-later
// Which instances of a model's accesses must keep their order.  A pair of instances is a point over
// the `counter` and the `other` variables.
#pragma once

#include "nvptx-target/polyhedral/model.h"

namespace gangway::polyhedral {

// The pairs that agree in their first `depth` counters.
Set same_iteration(std::size_t depth);
// The pairs whose first instance runs first, given how many counters they share and which of the
// two stands first in the text.
Set runs_before(std::size_t common_depth, bool stands_before);

// Whether only the guard tells two arrays apart, where one of them is written.
bool needs_overlap_test(Model& model, const Array& a, const Array& b);
// Whether each written array is apart from all others once the guard has passed.
bool separates_all_arrays(Model& model);

class Dependences {
 public:
  explicit Dependences(Model& model) : model_(model) {}

  // The pairs in which the two may touch the same memory and one writes; null if there are none.
  const Set* conflict(const Access& a, const Access& b);

  struct Verdict {
    std::string obstacle;              // why the iterations cannot run at once; empty if they can
    std::vector<ir::Value*> privates;  // stack variables of which each then needs its own
    // The same for arrays of the program, which the last iteration uses itself.
    std::vector<const Array*> work_arrays = {};
  };
  // Looks at memory alone, and not at the header's phis.
  Verdict examine(const analysis::Loop& loop, bool may_copy_work_arrays);

 private:
  bool is_defined_before_use(const Array& array, const analysis::Loop& loop);
  bool can_be_private(ir::Value* base, const analysis::Loop& loop);
  bool is_work_array(const Array& array, const analysis::Loop& loop);

  Model& model_;
  std::map<std::pair<const Access*, const Access*>, std::optional<Set>> conflicts_;
};

}  // namespace gangway::polyhedral
