// SPDX-License-Identifier: GPL-3.0-or-later
// A region's parallel loops, and the levels that each is to have.  A layout works on a copy of
// this, so the function itself stays as it is.
#pragma once

#include "nvptx-target/analysis/loops.h"

namespace gangway::reorg {

class Nest {
 public:
  using LoopList = std::vector<const analysis::Loop*>;

  // Each loop starts with those of its own levels that the construct and the loops around it leave.
  Nest(const ir::Function& function, const analysis::Loops& loops);

  [[nodiscard]] ir::Levels levels(const analysis::Loop* loop) const { return levels_.at(loop); }
  void set_levels(const analysis::Loop* loop, ir::Levels levels) { levels_[loop] = levels; }
  void add_levels(const analysis::Loop* loop, ir::Levels levels) { levels_[loop] |= levels; }
  [[nodiscard]] ir::Levels all_used() const;

  // Of the loops that have levels: those directly in `loop`, or the outermost for null.
  [[nodiscard]] LoopList inside(const analysis::Loop* loop) const;
  [[nodiscard]] LoopList outermost() const { return inside(nullptr); }
  [[nodiscard]] LoopList innermost() const;
  [[nodiscard]] unsigned depth(const analysis::Loop* from = nullptr) const;

  // Whether the region is one loop, which more gangs could share without repeating any work.
  [[nodiscard]] bool is_lone_loop() const;

 private:
  const ir::Function* function_;
  const analysis::Loops* loops_;
  std::map<const analysis::Loop*, ir::Levels> levels_;
};

}  // namespace gangway::reorg
