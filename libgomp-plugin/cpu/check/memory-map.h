// SPDX-License-Identifier: GPL-3.0-or-later WITH GCC-exception-3.1
// The checker's record of device memory: each allocation to the byte, and what has been written.
#pragma once

#include <deque>
#include <map>
#include <mutex>

#include "libgomp-plugin/cpu/arena.h"
#include "libgomp-plugin/cpu/check/shadow.h"

namespace gangway::runtime::cpu {

class MemoryMap {
 public:
  explicit MemoryMap(Arena& arena);

  // Leaves unused memory on both sides.  The host writes pinned memory behind the checker's back.
  DeviceAddress allocate(std::size_t bytes, bool pinned);
  // Keeps the addresses out of use for a while.
  void release(DeviceAddress address);
  // See Device::lay_out.
  void lay_out(DeviceAddress address, std::span<const NamedExtent> objects);
  // For copies, of which either side may be host memory.
  void copied(DeviceAddress to, DeviceAddress from, std::size_t bytes);
  void written(DeviceAddress address, std::size_t bytes);

  // By offset in the arena.
  [[nodiscard]] const Shadow& shadow() const { return shadow_; }
  void forget_histories();

  bool is_pinned(DeviceAddress address);
  // Where an access is, as in "is 8 bytes past the end of 'a' (800 bytes, ...)".
  std::string describe(const Extent& access);

 private:
  struct Allocation {
    Extent extent;
    std::size_t margin = 0;
    bool pinned = false;
    bool freed = false;
    std::vector<NamedExtent> objects{};
  };

  Allocation* find(DeviceAddress address);
  Allocation* find_live(DeviceAddress start);
  void reuse_oldest();

  Arena& arena_;
  Mapping states_;
  Mapping histories_;
  Shadow shadow_;
  std::mutex mutex_;
  std::map<DeviceAddress, Allocation> allocations_;  // by the start of the first margin
  std::deque<DeviceAddress> freed_;                  // the same keys, oldest first
  std::size_t freed_bytes_ = 0;
};

}  // namespace gangway::runtime::cpu
