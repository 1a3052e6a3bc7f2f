// SPDX-License-Identifier: GPL-3.0-or-later WITH GCC-exception-3.1
// Counts what a GPU's memory system would make of each warp's accesses, for the profile.
#pragma once

#include <vector>

#include "libgomp-plugin/cpu/engine/access.h"

namespace gangway::runtime::cpu {

// Counting is slow and blocks are much alike, so one in this many is counted.  It is prime, so as
// not to keep step with a grid's rows.
inline constexpr std::uint64_t traffic_sample_period = 61;

class TrafficCounter {
 public:
  void count(const Context& context, const Instruction& instruction,
             const WarpAddresses& addresses);
  // Adds a finished block's counts to the totals, for all the blocks that it stands for.
  void submit(const Launch& launch, std::uint64_t block);

 private:
  std::vector<Traffic> by_place_;
};

// For all devices of the process.
std::vector<LineTraffic> traffic_totals();

}  // namespace gangway::runtime::cpu
