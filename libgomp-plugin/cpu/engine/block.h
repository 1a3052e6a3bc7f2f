// SPDX-License-Identifier: GPL-3.0-or-later WITH GCC-exception-3.1
// A block in progress: its warps, their barriers, and its shared memory and stacks.
#pragma once

#include <memory>
#include <optional>
#include <random>
#include <vector>

#include "libgomp-plugin/cpu/engine/observer.h"
#include "libgomp-plugin/cpu/engine/traffic.h"
#include "libgomp-plugin/cpu/engine/warp.h"
#include "libgomp-plugin/cpu/mapping.h"

namespace gangway::runtime::cpu {

class Block {
 public:
  // What a call of advance() did.
  struct Progress {
    unsigned turns = 0;
    bool polled = false;
    bool finished = false;
  };

  // Readies this object for the blocks of a launch.
  void prepare(const Launch& launch);
  void start(std::uint64_t number);
  // Gives the warps their turns, until the block has finished or other blocks should have theirs.
  Progress advance();

 private:
  struct BarrierState {
    Mask arrived = 0;
    Mask waiting = 0;
    unsigned threads = 0;
    unsigned voters = 0;
    unsigned ayes = 0;
  };

  void number_threads(const std::array<unsigned, 3>& size);
  void select(unsigned warp);
  bool give_turn(unsigned warp, NativeCode native);
  void arrive(unsigned warp);
  void try_release(unsigned number);
  [[noreturn]] void report_deadlock();

  Context context_;
  std::vector<Warp> warps_ = std::vector<Warp>(max_block_warps);
  unsigned threads_ = 0;
  Mask all_warps_ = 0;
  Mask live_ = 0;
  Mask runnable_ = 0;
  std::array<BarrierState, 16> barriers_;
  Mask pending_barriers_ = 0;  // those at which some warp has arrived

  std::array<unsigned, 3> numbered_for_{};
  std::vector<PerLane<std::uint32_t>> thread_indices_;  // three for each warp
  Rows shared_;
  Mapping stacks_;

  std::unique_ptr<Observer> observer_;
  TrafficCounter traffic_;
  bool profiled_ = false;
  std::optional<std::independent_bits_engine<std::minstd_rand, warp_size, Mask>>
      random_;  // orders the warps, if there is a seed
};

}  // namespace gangway::runtime::cpu
