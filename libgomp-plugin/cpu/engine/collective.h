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
