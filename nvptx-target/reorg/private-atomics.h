// SPDX-License-Identifier: GPL-3.0-or-later
// Atomic updates whose result nobody reads need not reach global memory one by one.  A block
// gathers those of a single word in registers, and those of an array in a window in shared memory,
// and adds what it gathered as it ends.
#pragma once

#include "nvptx-target/analysis/loop-traffic.h"
#include "nvptx-target/reorg/launch.h"
#include "nvptx-target/reorg/threads.h"

namespace gangway::reorg {

class PrivateAtomics {
 public:
  // Picks the atomics of a flat kernel, before its loop is partitioned and so copied.
  explicit PrivateAtomics(Launch& launch);
  // Rewrites every copy of them.
  void rewrite();

 private:
  struct Target {
    ir::Value* base;
    Partial model;
    std::int64_t elements;  // 1 for a word
    bool is_whole;          // no update can fall outside
  };

  void pick(const analysis::LoopTraffic::Access& access, const analysis::Loop& loop,
            const analysis::Loops& loops);
  void gather_in_registers(const Target& target, const std::vector<ir::Value*>& atomics);
  void gather_in_window(const Target& target, const std::vector<ir::Value*>& atomics);

  Launch& launch_;
  Threads threads_;
  std::vector<Target> targets_;
};

}  // namespace gangway::reorg
