// SPDX-License-Identifier: GPL-3.0-or-later WITH GCC-exception-3.1
// The quick way to check the usual access: a load or a store of whole words, with which no access
// of another thread can be in conflict.
#pragma once

#include "libgomp-plugin/cpu/check/shadow.h"
#include "libgomp-plugin/cpu/engine/access.h"

namespace gangway::runtime::cpu {

// Device memory, or a block's shared memory.
struct WatchedMemory {
  std::uint64_t start = 0;  // generic
  std::uint64_t bytes = 0;
  std::byte* data = nullptr;
  Shadow shadow;
  std::uint32_t oldest = 0;  // no access can race with one of an earlier interval
};

// Records the accesses of `lanes`, up to the first that needs a closer look, and returns the rest.
// `stamp` is lane 0's.
Mask pass_ordinary(const WatchedMemory& memory, const Context& context,
                   const Instruction& instruction, const WarpAddresses& addresses, Mask lanes,
                   Stamp stamp);

// Stores a value ahead of its instruction, and says whether that changed memory.  Whoever finds the
// store's stamp afterwards then finds the value too.
template <class Word>
bool store_early(std::byte* place, Word value) {
  const std::atomic_ref<Word> cell(*reinterpret_cast<Word*>(place));
  const bool changes = cell.load(std::memory_order_relaxed) != value;
  cell.store(value, std::memory_order_relaxed);
  return changes;
}

}  // namespace gangway::runtime::cpu
