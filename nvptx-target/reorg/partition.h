// SPDX-License-Identifier: GPL-3.0-or-later
// What the ways of splitting a loop among threads have in common.
#pragma once

#include "nvptx-target/passes/loop-body.h"
#include "nvptx-target/reorg/launch.h"
#include "nvptx-target/reorg/shape.h"
#include "nvptx-target/reorg/threads.h"

namespace gangway::reorg {

// Turns a number into digits whose bases are known only at run time.  It divides once, where it is
// made (or in the plan); each use multiplies by the reciprocals.
class MixedRadix {
 public:
  // The least significant digit comes first.  All values are i64.
  MixedRadix(ir::Builder& builder, Launch& launch, const std::vector<ir::Value*>& bases);

  [[nodiscard]] ir::Value* total() const { return total_; }
  std::vector<ir::Value*> digits(ir::Builder& builder, ir::Value* number) const;

 private:
  std::vector<ir::Value*> digits_as(ir::Builder& builder, ir::Value* number, ir::Type type) const;

  std::vector<ir::Value*> bases_;  // but the last
  std::vector<ir::Value*> reciprocals_;
  ir::Value* total_;
  ir::Value* is_narrow_ = nullptr;  // whether 32 bits will do
};

// A dimension's trip count as an i64.
ir::Value* wide_trips(ir::Builder& builder, const ir::Dimension& dimension);

// Whether an instruction does no harm in an iteration that does not exist, once its access is
// predicated.
bool can_be_turned_off(const ir::Value* value);

// An iteration exists, as far as some dimensions go, if `condition` is true.
struct Existence {
  analysis::LoopTraffic::Dimensions dimensions;
  ir::Value* condition;
};
// LoopBody::emit_jammed, with the accesses and reductions of missing iterations turned off.
std::vector<ir::Cloner> run_those_that_exist(
    passes::LoopBody& body, const analysis::LoopTraffic& traffic,
    const std::vector<passes::LoopBody::Iteration>& iterations,
    const std::vector<std::vector<Existence>>& conditions);

// A loop's reductions, with a set of variables for each jammed copy of its body.
class Accumulators {
 public:
  // Of the threads along `axes`, only the first starts from the loop's initial values.
  Accumulators(passes::LoopBody& body, const Threads& threads, ir::Levels axes, unsigned copies);

  [[nodiscard]] const std::vector<ir::Variable>& of_copy(std::size_t copy) const {
    return copies_[copy];
  }
  // Leaves the total of `outer`'s threads in the loop's own variables.  Those of each `inner`
  // group hold the same partial result, which counts once.
  void finish(ir::Levels outer, ir::Levels inner);

 private:
  [[nodiscard]] Partial get(std::size_t copy, std::size_t reduction) const;
  void set(std::size_t copy, std::size_t reduction, const Partial& value) const;

  passes::LoopBody& body_;
  const Threads& threads_;
  // Each reduction's parts, as numbers of the loop's carried values.
  std::vector<std::vector<std::size_t>> reductions_;
  std::vector<std::vector<ir::Variable>> copies_;
};

// Spreads a flat layout's loop over the whole grid, a cell at a time.
void spread_over_grid(Launch& launch, const analysis::Loop& loop, const analysis::Loops& loops);

}  // namespace gangway::reorg
