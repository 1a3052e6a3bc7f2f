// SPDX-License-Identifier: GPL-3.0-or-later
// The tie between a kernel and the plan that launches it.
#pragma once

#include <algorithm>
#include <optional>
#include <unordered_map>

#include "nvptx-target/ir/structure.h"
#include "nvptx-target/unit.h"

namespace gangway::reorg {

// Computes a function's values in the plan, where they depend only on its arguments.
class HostView {
 public:
  HostView(ir::Builder& plan, std::vector<ir::Value*> arguments)
      : plan_(plan), arguments_(std::move(arguments)) {}

  ir::Builder& plan() { return plan_; }
  [[nodiscard]] const std::vector<ir::Value*>& arguments() const { return arguments_; }
  void add_argument(ir::Value* value) { arguments_.push_back(value); }

  // Null if only the device knows it.
  ir::Value* operator()(ir::Value* value);
  // The product of a loop's trip counts as an i64, or null.
  ir::Value* iterations(const ir::Value& loop);

 private:
  ir::Builder& plan_;
  std::vector<ir::Value*> arguments_;
  std::unordered_map<const ir::Value*, ir::Value*> known_;
};

// One kernel while the reorg stage makes it.  The passes say here what they need of the launch.
class Launch {
 public:
  Launch(Unit& unit, ir::Function& kernel, HostView host)
      : unit(unit), kernel(kernel), host(std::move(host)) {}

  Unit& unit;
  ir::Function& kernel;
  HostView host;
  // The block's shape, as i64 values of the plan.
  ir::Value* vector_length = nullptr;
  ir::Value* workers = nullptr;
  // The number of blocks that the user fixed: an i64 of the plan that is 0 if they did not.
  ir::Value* fixed_blocks = nullptr;
  // Whether the program could not tell if it got fewer, to save scratch memory.
  bool may_have_fewer_blocks = false;

  // Gives the kernel a value of the plan, as a new parameter.
  ir::Value* pass(ir::Value* value);
  // Memory with `bytes_per_block` (an i64 of the plan) for each block, as a pointer of the kernel.
  ir::Value* scratch(ir::Value* bytes_per_block);
  // This many blocks have work; null if the plan cannot tell.  With no call, there is one block.
  void can_use(ir::Value* blocks);
  // Runs `body` for each number below `count`, an i64 of the kernel, in some block.  If it can, it
  // gives each block just one, since ptxas would fill registers with what a loop does not change.
  void for_each_block(ir::Builder& builder, ir::Value* count, const ir::LoopCode& body);
  // A value of the kernel, computed by the plan instead if that can.
  ir::Value* precomputed(ir::Value* value);
  // Each block costs something of its own, so they should fill the device at most this many times.
  void limit_waves(std::int64_t waves) { waves_ = std::min(waves_.value_or(waves), waves); }

  // Writes the launch into the plan.
  void emit();

 private:
  ir::Value* block_count();
  // The block's number, from the end that the runtime chooses.
  ir::Value* turned_block(ir::Builder& builder);

  struct Scratch {
    std::size_t argument;
    ir::Value* bytes_per_block;
  };
  std::vector<Scratch> scratch_;
  std::vector<ir::Value*> usable_blocks_;
  std::optional<std::int64_t> waves_;
  // Set if the kernel has no loop over blocks: the number of the launch's first.
  ir::Value* first_block_ = nullptr;
};

}  // namespace gangway::reorg
