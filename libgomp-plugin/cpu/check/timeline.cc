// SPDX-License-Identifier: GPL-3.0-or-later WITH GCC-exception-3.1
#include "libgomp-plugin/cpu/check/timeline.h"

#include <algorithm>
#include <utility>

namespace gangway::runtime::cpu {

bool Intervals::begin_launch() {
  const bool restarts = next_ > UINT32_MAX / 2;
  if (restarts) next_ = chunk_length;
  launch_start_ = next_;
  return restarts;
}

std::uint32_t Intervals::take(std::uint64_t block, std::uint32_t block_start) {
  const std::uint64_t first = next_.fetch_add(chunk_length);
  if (first > UINT32_MAX) return launch_start_;
  Chunk& taken = chunk(first);
  taken.block = block;
  taken.block_start = block_start == 0 ? first : block_start;
  taken.released = 0;
  return first;
}

void Timeline::begin_block(std::uint64_t block) {
  block_ = block;
  current_ = start_ = intervals_.take(block, 0);
  common_ = start_ - 1;
  ended_ = false;
  acquired_ = 0;
}

std::uint32_t Timeline::now() {
  if (std::exchange(ended_, false) && ++current_ % Intervals::chunk_length == 0) {
    current_ = intervals_.take(block_, start_);
  }
  return current_;
}

void Timeline::meet(Knowledge& knowledge, Mask arrived, Mask waited) {
  Knowledge::value_type shared{};
  for (const unsigned member : Bits{arrived}) {
    std::ranges::transform(shared, knowledge[member], shared.begin(), std::ranges::max);
  }
  for (const unsigned member : Bits{arrived}) shared[member] = current_;
  for (const unsigned member : Bits{waited}) knowledge[member] = shared;
  ended_ = true;
}

void Timeline::lanes_met(unsigned warp, Mask lanes, Mask live) {
  if (lanes == live) {
    warps_[warp][warp] = current_;
    ended_ = true;
    return;
  }
  if (lanes_.size() <= warp) lanes_.resize(warp + 1);
  meet(lanes_[warp], lanes, lanes);
}

void Timeline::warps_met(Mask arrived, Mask waited) {
  if (waited != all_lanes) return meet(warps_, arrived, waited);
  common_ = current_;
  ended_ = true;
}

void Timeline::release() {
  intervals_.chunk(start_).released = current_;
  ended_ = true;
}

void Timeline::acquire() { acquired_ = current_; }

bool Timeline::precedes(Stamp earlier, unsigned thread) const {
  const std::uint32_t time = earlier.interval;
  const std::uint32_t their_start = intervals_.chunk(time).block_start;
  if (their_start != start_)
    return acquired_ != 0 && intervals_.chunk(their_start).released >= time;
  const unsigned warp = thread / warp_size;
  const unsigned their_warp = earlier.thread / warp_size;
  return earlier.thread == thread || common_ >= time || warps_[warp][their_warp] >= time ||
         (warp == their_warp && warp < lanes_.size() &&
          lanes_[warp][thread % warp_size][earlier.thread % warp_size] >= time) ||
         (acquired_ >= time && intervals_.chunk(start_).released >= time);
}

}  // namespace gangway::runtime::cpu
