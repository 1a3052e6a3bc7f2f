// SPDX-License-Identifier: GPL-3.0-or-later WITH GCC-exception-3.1
// Which accesses of a launch are ordered before which.
//
// A block's run is cut into intervals at each barrier and fence.  Their numbers are unique in the
// process and rise within a block, so a number tells both the block and the time.  Barriers are
// followed exactly.  Fences and atomics are not: once a block has released, all that it did before
// counts as known to any block that has acquired.
#pragma once

#include <atomic>
#include <vector>

#include "libgomp-plugin/cpu/check/shadow.h"
#include "libgomp-plugin/cpu/engine/context.h"
#include "libgomp-plugin/cpu/mapping.h"

namespace gangway::runtime::cpu {

// Hands out the numbers, a few at a time, for one launch after another.
class Intervals {
 public:
  static constexpr std::uint32_t chunk_length = 16;

  struct Chunk {
    std::uint64_t block;
    std::uint32_t block_start;            // the block's first interval
    std::atomic<std::uint32_t> released;  // in its first chunk: the last that it has released
  };

  // Returns true if the numbers start again, so that old stamps have to be wiped.
  bool begin_launch();
  // The first number of a new chunk.  `block_start` is 0 for a block's first.
  std::uint32_t take(std::uint64_t block, std::uint32_t block_start);

  [[nodiscard]] std::uint32_t launch_start() const { return launch_start_; }
  // After that, numbers mean nothing until the next launch.
  [[nodiscard]] bool exhausted() const { return next_ > UINT32_MAX; }
  [[nodiscard]] Chunk& chunk(std::uint32_t interval) const {
    return reinterpret_cast<Chunk*>(chunks_.data())[(interval - launch_start_) / chunk_length];
  }

 private:
  Mapping chunks_{(std::size_t{1} << 32) / chunk_length * sizeof(Chunk)};
  std::uint32_t launch_start_ = chunk_length;
  std::atomic<std::uint64_t> next_ = chunk_length;
};

// What the threads of one block know.
class Timeline {
 public:
  explicit Timeline(Intervals& intervals) : intervals_(intervals) {}

  void begin_block(std::uint64_t block);
  // For an access that is about to happen.
  std::uint32_t now();

  // The first interval that not all of the block's threads know of.
  [[nodiscard]] std::uint32_t oldest_unknown() const { return common_ + 1; }

  void lanes_met(unsigned warp, Mask lanes, Mask live);
  void warps_met(Mask arrived, Mask waited);
  void release();
  void acquire();

  // Whether an access of this launch is ordered before what `thread` does now.
  [[nodiscard]] bool precedes(Stamp earlier, unsigned thread) const;

 private:
  // Entry [a][b] is the last interval in which a knows all that b did.
  using Knowledge = std::array<std::array<std::uint32_t, warp_size>, warp_size>;

  void meet(Knowledge& knowledge, Mask arrived, Mask waited);

  Intervals& intervals_;
  std::uint64_t block_ = 0;
  std::uint32_t start_ = 0;
  std::uint32_t current_ = 0;
  std::uint32_t common_ = 0;  // the last interval before a barrier of the whole block
  bool ended_ = false;        // the next access begins a new interval
  std::uint32_t acquired_ = 0;
  Knowledge warps_{};
  std::vector<Knowledge> lanes_;  // by warp, for those that have needed it
};

}  // namespace gangway::runtime::cpu
