// SPDX-License-Identifier: GPL-3.0-or-later WITH GCC-exception-3.1
#include "libgomp-plugin/resources/memory-pool.h"

#include <algorithm>
#include <bit>
#include <limits>

namespace gangway::runtime {
namespace {

constexpr std::size_t alignment = 256;
// The driver hands out device memory in pages of this size.
constexpr std::size_t slab_bytes = std::size_t{2} << 20;
constexpr std::size_t largest_small = slab_bytes / 2;

// Small blocks have four capacities for each doubling, so at most a fifth of one is wasted.
std::size_t capacity_for(std::size_t bytes) {
  if (bytes > std::numeric_limits<std::size_t>::max() / 2) return bytes;
  const std::size_t step =
      bytes > largest_small ? slab_bytes : std::max(alignment, std::bit_floor(bytes) / 4);
  return std::max(step, (bytes + step - 1) / step * step);
}

}  // namespace

MemoryPool::MemoryPool(Device& device, std::size_t cache_limit, bool exact)
    : device_(device), cache_limit_(cache_limit), exact_(exact) {}

MemoryPool::~MemoryPool() {
  for (const auto& [address, block] : in_use_)
    if (exact_ || block.capacity > largest_small) device_.release(address);
  for (const Extent& block : large_) device_.release(block.address);
  for (const auto& [capacity, size_class] : small_)
    for (const DeviceAddress slab : size_class.slabs) device_.release(slab);
}

DeviceAddress MemoryPool::allocate(std::size_t bytes, std::uint64_t stamp) {
  // With a byte to spare, a pointer to the end of one block is never in the next.
  const std::size_t capacity = capacity_for(std::max(bytes, bytes + 1));
  std::unique_lock lock(mutex_);
  std::optional<Extent> memory =
      exact_ ? Extent{device_.allocate(bytes), bytes} : take_unused(capacity);
  if (!memory) {
    lock.unlock();
    memory = take_new(capacity);
    lock.lock();
  }
  in_use_.emplace(memory->address, Block{{memory->address, bytes}, memory->bytes, stamp});
  return memory->address;
}

std::optional<Extent> MemoryPool::take_unused(std::size_t capacity) {
  if (capacity <= largest_small) {
    std::vector<DeviceAddress>& unused = small_[capacity].unused;
    if (unused.empty()) return std::nullopt;
    const Extent block{unused.back(), capacity};
    unused.pop_back();
    return block;
  }
  // A block that is too small wraps around to a huge waste.
  const auto waste = [capacity](const Extent& block) { return block.bytes - capacity; };
  const auto best = std::ranges::min_element(large_, {}, waste);
  if (best == large_.end() || best->bytes < capacity || waste(*best) > capacity / 4)
    return std::nullopt;
  const Extent block = *best;
  large_.erase(best);
  large_bytes_ -= block.bytes;
  return block;
}

Extent MemoryPool::take_new(std::size_t capacity) {
  const std::size_t bytes = std::max(capacity, slab_bytes);
  DeviceAddress address = 0;
  try {
    address = device_.allocate(bytes);
  } catch (const DriverError& error) {
    if (error.cause() != DriverError::Cause::out_of_memory) throw;
    release_unused();
    address = device_.allocate(bytes);
  }
  if (capacity <= largest_small) {
    const std::lock_guard lock(mutex_);
    SizeClass& size_class = small_[capacity];
    size_class.slabs.push_back(address);
    for (std::size_t index = slab_bytes / capacity; --index > 0;)
      size_class.unused.push_back(address + index * capacity);
  }
  return {address, capacity};
}

void MemoryPool::release_unused() {
  const std::lock_guard lock(mutex_);
  for (const Extent& block : large_) device_.release(block.address);
  large_.clear();
  large_bytes_ = 0;
  for (auto& entry : small_) {
    const auto blocks_per_slab = static_cast<std::ptrdiff_t>(slab_bytes / entry.first);
    std::vector<DeviceAddress>& unused = entry.second.unused;
    std::ranges::sort(unused);
    std::erase_if(entry.second.slabs, [&](DeviceAddress slab) {
      const auto begin = std::ranges::lower_bound(unused, slab);
      const auto end = std::ranges::lower_bound(unused, slab + slab_bytes);
      if (end - begin != blocks_per_slab) return false;
      unused.erase(begin, end);
      device_.release(slab);
      return true;
    });
  }
}

MemoryPool::Block* MemoryPool::Finder::operator()(DeviceAddress address) const {
  const auto after = pool_.in_use_.upper_bound(address);
  if (after == pool_.in_use_.begin()) return nullptr;
  Block& block = std::prev(after)->second;
  return block.extent.contains(address) ? &block : nullptr;
}

std::optional<MemoryPool::Block> MemoryPool::find(DeviceAddress address) {
  const Finder finder(*this);
  const Block* block = finder(address);
  return block == nullptr ? std::nullopt : std::optional(*block);
}

std::optional<MemoryPool::Block> MemoryPool::retire(DeviceAddress address) {
  const std::lock_guard lock(mutex_);
  const auto node = in_use_.extract(address);
  return node ? std::optional(node.mapped()) : std::nullopt;
}

void MemoryPool::recycle(const Block& block) {
  if (exact_) return device_.release(block.extent.address);
  std::vector<DeviceAddress> evicted;
  {
    const std::lock_guard lock(mutex_);
    if (block.capacity <= largest_small) {
      small_[block.capacity].unused.push_back(block.extent.address);
    } else if (block.capacity > cache_limit_) {
      evicted.push_back(block.extent.address);
    } else {
      large_.push_back({block.extent.address, block.capacity});
      large_bytes_ += block.capacity;
      for (; large_bytes_ > cache_limit_; large_.erase(large_.begin())) {
        evicted.push_back(large_.front().address);
        large_bytes_ -= large_.front().bytes;
      }
    }
  }
  for (const DeviceAddress address : evicted) device_.release(address);
}

std::size_t MemoryPool::unused_bytes() {
  const std::lock_guard lock(mutex_);
  std::size_t bytes = large_bytes_;
  for (const auto& [capacity, size_class] : small_) bytes += capacity * size_class.unused.size();
  return bytes;
}

DeviceBuffer::~DeviceBuffer() {
  if (const auto block = pool_.retire(extent_.address)) pool_.recycle(*block);
}

}  // namespace gangway::runtime
