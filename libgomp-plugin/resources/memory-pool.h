// SPDX-License-Identifier: GPL-3.0-or-later WITH GCC-exception-3.1
// Device memory, kept for reuse: the driver takes tens of microseconds to allocate, and waits for
// the whole device before it frees.
#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <vector>

#include "libgomp-plugin/driver.h"
#include "libgomp-plugin/support/brief-lock.h"

namespace gangway::runtime {

class MemoryPool {
 public:
  struct Block {
    Extent extent;  // as it was asked for
    std::size_t capacity = 0;
    // These are the queues' own: when it was allocated, and which of them last launched with it
    // when.
    std::uint64_t stamp = 0;
    std::uint64_t users = 0;
    std::uint64_t last_use = 0;
  };

  // Keeps at most `cache_limit` bytes of large blocks that are not in use.  An `exact` pool keeps
  // nothing and rounds nothing, so that the device can check accesses against each block.
  MemoryPool(Device& device, std::size_t cache_limit, bool exact = false);
  MemoryPool(const MemoryPool&) = delete;
  MemoryPool& operator=(const MemoryPool&) = delete;
  ~MemoryPool();

  // Aligned to 256 bytes.  Gives all unused memory back before it reports that there is none.
  DeviceAddress allocate(std::size_t bytes, std::uint64_t stamp = 0);
  // The block in use that holds `address`.
  std::optional<Block> find(DeviceAddress address);

  // Does the same for many addresses under one lock.
  class Finder {
   public:
    explicit Finder(MemoryPool& pool) : pool_(pool), lock_(pool.mutex_) {}
    Block* operator()(DeviceAddress address) const;

   private:
    MemoryPool& pool_;
    const std::lock_guard<BriefLock> lock_;
  };

  // Freeing has two steps, since queued work may still use a block that the program has given up.
  // `retire` gives nothing if no block in use begins at `address`.
  std::optional<Block> retire(DeviceAddress address);
  void recycle(const Block& block);

  std::size_t unused_bytes();

 private:
  // The blocks of one small capacity, cut from slabs.
  struct SizeClass {
    std::vector<DeviceAddress> slabs;
    std::vector<DeviceAddress> unused;
  };

  std::optional<Extent> take_unused(std::size_t capacity);
  Extent take_new(std::size_t capacity);
  void release_unused();

  Device& device_;
  const std::size_t cache_limit_;
  const bool exact_;
  BriefLock mutex_;
  std::map<DeviceAddress, Block> in_use_;
  std::map<std::size_t, SizeClass> small_;
  std::vector<Extent> large_;  // unused, oldest first
  std::size_t large_bytes_ = 0;
};

// A block that the runtime itself uses.  No work may need it any more when it is destroyed.
class DeviceBuffer {
 public:
  DeviceBuffer(MemoryPool& pool, std::size_t bytes)
      : pool_(pool), extent_{pool.allocate(bytes), bytes} {}
  DeviceBuffer(const DeviceBuffer&) = delete;
  DeviceBuffer& operator=(const DeviceBuffer&) = delete;
  ~DeviceBuffer();

  [[nodiscard]] DeviceAddress address() const { return extent_.address; }
  [[nodiscard]] std::size_t bytes() const { return extent_.bytes; }

 private:
  MemoryPool& pool_;
  Extent extent_;
};

struct PinnedDeleter {
  Device* device = nullptr;
  void operator()(std::byte* memory) const { device->release_pinned(memory); }
};
using PinnedBuffer = std::unique_ptr<std::byte, PinnedDeleter>;

inline PinnedBuffer allocate_pinned(Device& device, std::size_t bytes) {
  return {static_cast<std::byte*>(device.allocate_pinned(bytes)), {&device}};
}

}  // namespace gangway::runtime
