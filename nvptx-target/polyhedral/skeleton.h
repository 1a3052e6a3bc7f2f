// SPDX-License-Identifier: GPL-3.0-or-later
// The skeleton of a plan is the control flow that leads to its grid loops.  All other control flow
// lies in islands, which go to the device whole.
#pragma once

#include <unordered_map>
#include <unordered_set>

#include "nvptx-target/ir/builder.h"

namespace gangway::polyhedral {

// One block of the skeleton jumps to the first of `blocks`, and the last jumps back to it.
struct Island {
  std::vector<ir::Block*> blocks;
  ir::Value* grid = nullptr;  // the loop that it consists of, if that is split among gangs
};

class Skeleton {
 public:
  // Splits blocks where islands begin and end.
  explicit Skeleton(ir::Function& plan);

  [[nodiscard]] const std::deque<Island>& islands() const { return islands_; }
  // Null for a block of the skeleton.
  [[nodiscard]] const Island* island_of(const ir::Block* block) const;
  [[nodiscard]] bool holds(const ir::Value* instruction) const {
    return instruction->block() && !island_of(instruction->block());
  }

 private:
  std::deque<Island> islands_;
  std::unordered_map<const ir::Block*, const Island*> island_of_;
};

// Who computes the values of a skeleton.  The rest of its instructions are for kernels to run.
struct Roles {
  // The plan computes these, or reads them from the device, and passes them to kernels.
  std::unordered_set<const ir::Value*> on_host;
  // Loads that give the same value wherever it is used, so that, like arithmetic, they can be
  // repeated in each kernel that needs them.
  std::unordered_set<const ir::Value*> repeatable;

  // A scalar's place in scratch memory.
  ir::Value* add_cell(ir::Function& plan);
  [[nodiscard]] bool is_cell(const ir::Value* pointer) const;

 private:
  ir::Value* cells_ = nullptr;
};

// Also sends through memory what the host needs of the device, the phis that stay on the device,
// the stack variables, and the results of grid loops.
Roles assign_roles(ir::Function& plan, const Skeleton& skeleton);

}  // namespace gangway::polyhedral
