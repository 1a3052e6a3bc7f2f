// SPDX-License-Identifier: GPL-3.0-or-later WITH GCC-exception-3.1
// GANGWAY_CHECK: finds bad addresses, reads of what nothing wrote, races, and endless waits.
#pragma once

#include <chrono>
#include <functional>
#include <memory>

#include "libgomp-plugin/cpu/check/memory-map.h"
#include "libgomp-plugin/cpu/check/timeline.h"
#include "libgomp-plugin/cpu/engine/launch.h"

namespace gangway::runtime::cpu {

// Tells when all the running threads of a launch do nothing but poll.
class Watchdog {
 public:
  void note_progress() {
    if (!progress_.load(std::memory_order_relaxed)) progress_ = true;
  }
  // To be asked now and then by threads that poll.
  bool has_stalled();

 private:
  std::atomic<bool> progress_ = true;
  std::mutex mutex_;
  std::chrono::steady_clock::time_point last_progress_;
  unsigned questions_ = 0;  // since then
};

class Checker {
 public:
  explicit Checker(Arena& arena) : memory_(arena) {}

  MemoryMap& memory() { return memory_; }
  // Runs one launch at a time, and raises its first finding.
  void run(Launcher& launcher, Launch& launch);

 private:
  class BlockChecker;

  MemoryMap memory_;
  std::mutex mutex_;
  Intervals intervals_;
  Watchdog watchdog_;
};

}  // namespace gangway::runtime::cpu
