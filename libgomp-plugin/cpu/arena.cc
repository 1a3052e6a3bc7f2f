// SPDX-License-Identifier: GPL-3.0-or-later WITH GCC-exception-3.1
#include "libgomp-plugin/cpu/arena.h"

#include <algorithm>

#include "libgomp-plugin/cpu/ptx/types.h"

namespace gangway::runtime::cpu {
namespace {

constexpr std::size_t granule = 256;

}  // namespace

Arena::Arena(std::size_t capacity) : mapping_(capacity) {
  mapping_.prefer_huge_pages();
  add_hole(0, capacity);
}

void Arena::add_hole(std::size_t offset, std::size_t bytes) {
  holes_.emplace(offset, bytes);
  holes_by_size_.emplace(bytes, offset);
}

void Arena::remove_hole(std::map<std::size_t, std::size_t>::iterator hole) {
  holes_by_size_.erase({hole->second, hole->first});
  holes_.erase(hole);
}

DeviceAddress Arena::allocate(std::size_t bytes) {
  const std::size_t rounded = align_up(std::max<std::size_t>(bytes, 1), granule);
  const std::lock_guard lock(mutex_);
  const auto best = holes_by_size_.lower_bound({rounded, 0});
  if (bytes > capacity() || best == holes_by_size_.end()) {
    throw DriverError(DriverError::Cause::out_of_memory,
                      "the CPU device has no room for " + std::to_string(bytes) + " bytes");
  }
  const auto [size, offset] = *best;
  remove_hole(holes_.find(offset));
  if (size > rounded) add_hole(offset + rounded, size - rounded);
  allocations_.emplace(offset, rounded);
  used_ += rounded;
  extent_ = std::max<std::size_t>(extent_, offset + rounded);
  return base() + offset;
}

void Arena::release(DeviceAddress address, Pages pages) {
  const std::lock_guard lock(mutex_);
  const auto allocation = allocations_.extract(address - base());
  if (!allocation) return;
  std::size_t offset = allocation.key();
  std::size_t bytes = allocation.mapped();
  used_ -= bytes;
  if (pages == Pages::give_back) mapping_.discard(offset, bytes);
  if (const auto after = holes_.find(offset + bytes); after != holes_.end()) {
    bytes += after->second;
    remove_hole(after);
  }
  if (auto before = holes_.lower_bound(offset); before != holes_.begin()) {
    --before;
    if (before->first + before->second == offset) {
      offset = before->first;
      bytes += before->second;
      remove_hole(before);
    }
  }
  add_hole(offset, bytes);
}

std::size_t Arena::free_bytes() {
  const std::lock_guard lock(mutex_);
  return capacity() - used_;
}

}  // namespace gangway::runtime::cpu
