// SPDX-License-Identifier: GPL-3.0-or-later WITH GCC-exception-3.1
// Shuffles, votes and the other instructions in which lanes of a warp wait for each other.
#pragma once

#include <span>

#include "libgomp-plugin/cpu/engine/context.h"

namespace gangway::runtime::cpu {

// In mma.m8n8k4, lane 4i + k holds A[i][k] and B[k][i], and lane 4i + j holds C[i][2j] and
// C[i][2j + 1].  These lanes have the factors of term k of a lane's sums.
inline constexpr unsigned mma_depth = 4;
constexpr unsigned mma_left_lane(unsigned lane, unsigned k) { return lane / 4 * mma_depth + k; }
constexpr unsigned mma_right_lane(unsigned lane, unsigned half, unsigned k) {
  return (lane % 4 * 2 + half) * mma_depth + k;
}

struct ShuffleSource {
  unsigned lane;
  bool in_range;
};

// `b` and `c` are PTX's operands.
constexpr ShuffleSource shuffle_source(Shuffle mode, unsigned own_lane, unsigned b, unsigned c) {
  const auto lane = static_cast<int>(own_lane);
  const auto distance = static_cast<int>(b % warp_size);
  const auto segment = static_cast<int>((c >> 8) % warp_size);
  const int bound = (lane & segment) | (static_cast<int>(c % warp_size) & ~segment);
  const int source = mode == Shuffle::up          ? lane - distance
                     : mode == Shuffle::down      ? lane + distance
                     : mode == Shuffle::butterfly ? lane ^ distance
                                                  : (lane & segment) | (distance & ~segment);
  const bool in_range = mode == Shuffle::up ? source >= bound : source <= bound;
  return {static_cast<unsigned>(in_range ? source : lane), in_range};
}

// Lanes that have reached the same collective instruction in the same frame.
struct Party {
  const Instruction* instruction = nullptr;
  std::byte* rows = nullptr;
  Mask lanes = 0;
};

// Carries out the instructions of those lanes whose partners have all arrived, and returns them.
// Since sm_70, partners may wait at different instructions of one kind.  Changes `context.rows`.
Mask complete_collectives(Context& context, std::span<const Party> parties);

}  // namespace gangway::runtime::cpu
