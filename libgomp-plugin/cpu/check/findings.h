// SPDX-License-Identifier: GPL-3.0-or-later WITH GCC-exception-3.1
// The wording of the checker's findings.  Each ends the launch.
#pragma once

#include "libgomp-plugin/cpu/check/memory-map.h"
#include "libgomp-plugin/cpu/check/stacks.h"

namespace gangway::runtime::cpu {

// One lane's access.
struct Suspect {
  const Context& context;
  const Instruction& instruction;
  MemoryMap& memory;
  const Stacks& stacks;
  unsigned lane = 0;
  std::uint64_t address = 0;  // generic

  [[noreturn]] void report_bad_address() const;
  [[noreturn]] void report_misaligned() const;
  [[noreturn]] void report_unwritten() const;
  [[noreturn]] void report_race(Stamp other, std::uint64_t other_block) const;
  [[noreturn]] void report_endless_wait() const;
};

}  // namespace gangway::runtime::cpu
