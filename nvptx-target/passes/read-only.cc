// SPDX-License-Identifier: GPL-3.0-or-later
#include <algorithm>

#include "nvptx-target/analysis/aliasing.h"
#include "nvptx-target/cost-model.h"
#include "nvptx-target/passes/passes.h"

namespace gangway::passes {

using namespace ir;

void mark_read_only(Function& function) {
  if (function.role != Role::kernel) return;
  const std::vector<Value*> all = function.instructions();
  std::vector<Value*> writes;
  std::ranges::copy_if(all, std::back_inserter(writes), [](const Value* value) {
    const bool only_waits =
        value->op == Op::barrier || value->op == Op::warp_barrier || value->op == Op::load;
    return analysis::writes_memory(*value) && !only_waits;
  });
  if (writes.size() > cost::max_compared_accesses) return;

  analysis::Aliasing aliasing(function);
  for (Value* load : all) {
    if (load->op != Op::load || !analysis::is_plain(*load)) continue;
    const auto reaches_it = [&](Value* write) {
      return analysis::is_access(*write) ? aliasing.may_touch_same_bytes(load, write, true)
                                         : aliasing.may_overlap(load, write, true);
    };
    if (std::ranges::none_of(writes, reaches_it)) load->flags |= invariant;
  }
}

}  // namespace gangway::passes
