// SPDX-License-Identifier: GPL-3.0-or-later
// Takes a counted loop apart, so that a pass can write new control flow around its body.
#pragma once

#include <optional>

#include "nvptx-target/analysis/loops.h"
#include "nvptx-target/ir/edit.h"
#include "nvptx-target/ir/structure.h"

namespace gangway::passes {

// Calls `rewrite` once for each counted loop that `wanted` picks, inner loops first.  `rewrite` may
// change the loop in any way, but no other.
void rewrite_loops(
    ir::Function& function, const std::function<bool(const analysis::Loop&)>& wanted,
    const std::function<void(const analysis::Loop&, const analysis::Loops&)>& rewrite);

// In machine instructions, roughly.
std::size_t size_of(const analysis::Loop& loop);

// How much one pass may still add to a function, in copies of loops' bodies.
class Room {
 public:
  // False if so many copies don't fit.
  bool take(const analysis::Loop& loop, std::size_t copies);

 private:
  std::size_t taken_ = 0;
};

// The constructor cuts the loop out of its function and leaves builder() in its place; the
// destructor deletes the body.  The function needs promote-slots afterwards.
class LoopBody {
 public:
  // A phi or `reduce` of the header.
  struct Carried {
    ir::Attributes attributes;
    ir::Value* initial;
    // Starts as `initial`.  Each copy of the body updates it, and the code after the loop reads it.
    ir::Variable variable;
  };
  // One iteration: its number in each dimension, from zero, and the carried values' variables.
  struct Iteration {
    std::vector<ir::Value*> counts;
    std::vector<ir::Variable> variables;
    // If not empty, the indexes themselves, which then need not be computed from `counts`.
    std::vector<ir::Value*> indexes = {};
  };

  explicit LoopBody(const analysis::Loop& loop);
  LoopBody(const LoopBody&) = delete;
  LoopBody& operator=(const LoopBody&) = delete;
  ~LoopBody();

  ir::Builder& builder() { return builder_; }
  [[nodiscard]] const std::vector<ir::Dimension>& dimensions() const { return dimensions_; }
  [[nodiscard]] const std::vector<Carried>& carried() const { return carried_; }
  [[nodiscard]] std::vector<ir::Variable> variables() const;
  [[nodiscard]] const std::vector<ir::Block*>& blocks() const { return blocks_; }

  // The index that a count stands for, and the one `distance` iterations after an index.
  ir::Value* index_at(std::size_t dimension, ir::Value* count);
  ir::Value* index_after(std::size_t dimension, ir::Value* index, std::int64_t distance);

  // Writes a copy of the body at the builder.
  void emit(const std::vector<ir::Value*>& counts) { emit({counts, variables()}); }
  ir::Cloner emit(const Iteration& iteration);
  // Writes several independent iterations as one: each instruction is repeated in place for those
  // that differ in it.  No branch of the body may depend on what differs.  Returns each
  // iteration's map from the body to its copy.
  std::vector<ir::Cloner> emit_jammed(const std::vector<Iteration>& iterations);

 private:
  void bind(ir::Cloner& cloner, const Iteration& iteration);
  void update(const ir::Cloner& cloner, const Iteration& iteration);

  ir::Function& function_;
  ir::Builder builder_;
  std::vector<ir::Dimension> dimensions_;
  std::vector<ir::Block*> blocks_;
  ir::Block* header_;
  ir::Block* latch_;
  std::vector<ir::Value*> indexes_;
  std::vector<std::uint32_t> index_flags_;
  std::vector<ir::Value*> phis_;
  std::vector<Carried> carried_;
};

}  // namespace gangway::passes
