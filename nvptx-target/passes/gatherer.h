// SPDX-License-Identifier: GPL-3.0-or-later
// Draws independent instructions of a block together, so that their latencies overlap.
#pragma once

#include <unordered_set>

#include "nvptx-target/ir/ir.h"

namespace gangway::passes {

// The caller shows it every instruction of a block, in order, through one of the four calls.
class Gatherer {
 public:
  void start_group(ir::Value* member);
  // Moves an instruction up to the open group, with the pure ones that it needs.  Fails if there is
  // no group, or if it needs a member or anything else that cannot move.
  bool try_to_join(ir::Value* member);
  void pass_over(const ir::Value* other) { behind_.insert(other); }
  void close_group() { is_open_ = false; }

  // The open group's members; none if it is closed.
  [[nodiscard]] std::size_t open_size() const { return is_open_ ? groups.back().size() : 0; }

  // The members of each stand next to each other, in this order.
  std::vector<std::vector<ir::Value*>> groups;

 private:
  bool collect(const ir::Value& value, std::vector<ir::Value*>& needed) const;

  bool is_open_ = false;
  std::unordered_set<const ir::Value*> behind_;  // what stands after the open group
};

}  // namespace gangway::passes
