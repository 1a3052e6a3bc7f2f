// SPDX-License-Identifier: GPL-3.0-or-later WITH GCC-exception-3.1
// The checker's record of the variables on the stacks of a block's threads.
#pragma once

#include <vector>

#include "libgomp-plugin/cpu/check/shadow.h"
#include "libgomp-plugin/cpu/engine/access.h"
#include "libgomp-plugin/cpu/mapping.h"

namespace gangway::runtime::cpu {

class Stacks {
 public:
  struct Frame {
    const Function* function = nullptr;
    std::uint64_t base = 0;
  };

  void begin_block(const Launch& launch);
  void enter(unsigned thread, const Frame& frame);
  void allocate(unsigned thread, const Extent& local);

  // By local address.  It has no histories, as no other thread can reach a stack.
  [[nodiscard]] Shadow shadow(unsigned thread) const {
    return {reinterpret_cast<WordState*>(states_.data()) + thread * (bytes_ / word_bytes), nullptr};
  }
  // From the outermost.  The last few may have returned.
  [[nodiscard]] std::span<const Frame> frames(unsigned thread) const { return frames_[thread]; }
  // Like pass_ordinary.
  [[nodiscard]] Mask pass_ordinary(const Context& context, const Instruction& instruction,
                                   const WarpAddresses& addresses, Mask lanes) const;

 private:
  std::uint64_t bytes_ = 0;  // of each
  Mapping states_;
  std::vector<std::vector<Frame>> frames_;
};

}  // namespace gangway::runtime::cpu
