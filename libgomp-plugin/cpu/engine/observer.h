// SPDX-License-Identifier: GPL-3.0-or-later WITH GCC-exception-3.1
// How the checker watches a block as it runs.
#pragma once

#include "libgomp-plugin/cpu/engine/access.h"

namespace gangway::runtime::cpu {

// Watches one block after another, on one thread at a time.  A finding is a DriverError.
class Observer {
 public:
  virtual ~Observer() = default;
  virtual void begin_block(const Context& context) = 0;
  // The active lanes are about to load, store or update memory.
  virtual void access(const Context& context, const Instruction& instruction,
                      const WarpAddresses& addresses) = 0;
  // A lane has made room on its stack: for the variables of a function that it calls, or by alloca.
  virtual void frame_begun(const Context& context, unsigned lane, const Function& callee,
                           std::uint64_t base) = 0;
  virtual void allocated(const Context& context, unsigned lane, const Extent& local) = 0;
  virtual void fence() = 0;
  // These lanes of the current warp have waited for each other.
  virtual void lanes_met(const Context& context, Mask lanes) = 0;
  // A barrier has completed.  The warps in `waited` are among those in `arrived`.  For one
  // of the whole block, both have all bits set.
  virtual void warps_met(Mask arrived, Mask waited) = 0;
  // A warp has had a turn in which it did not poll.
  virtual void warp_worked() = 0;
};

}  // namespace gangway::runtime::cpu
