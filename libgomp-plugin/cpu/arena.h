// SPDX-License-Identifier: GPL-3.0-or-later WITH GCC-exception-3.1
// The device's memory: one range of address space, apart from all of the host program's data, so
// that one comparison tells whether a kernel may touch an address.
#pragma once

#include <atomic>
#include <map>
#include <mutex>
#include <set>

#include "libgomp-plugin/cpu/mapping.h"
#include "libgomp-plugin/driver.h"

namespace gangway::runtime::cpu {

inline std::byte* host_pointer(DeviceAddress address) {
  return static_cast<std::byte*>(as_pointer(address));
}

// About this much data stays in a CPU's caches.
inline constexpr std::size_t cached_bytes = std::size_t{16} << 20;

class Arena {
 public:
  enum class Pages : std::uint8_t { give_back, keep };

  explicit Arena(std::size_t capacity);

  DeviceAddress allocate(std::size_t bytes);
  void release(DeviceAddress address, Pages pages = Pages::give_back);
  std::size_t free_bytes();

  [[nodiscard]] DeviceAddress base() const { return as_address(mapping_.data()); }
  [[nodiscard]] std::size_t capacity() const { return mapping_.size(); }
  // The length of the part that allocations have reached so far.
  [[nodiscard]] std::size_t extent() const { return extent_; }
  [[nodiscard]] bool holds(DeviceAddress address, std::size_t bytes) const {
    return Extent{base(), extent()}.contains({address, bytes});
  }

 private:
  void add_hole(std::size_t offset, std::size_t bytes);
  void remove_hole(std::map<std::size_t, std::size_t>::iterator hole);

  Mapping mapping_;
  std::atomic<std::size_t> extent_ = 0;
  std::mutex mutex_;
  std::size_t used_ = 0;
  std::map<std::size_t, std::size_t> allocations_;  // sizes by offset
  std::map<std::size_t, std::size_t> holes_;        // likewise
  std::set<std::pair<std::size_t, std::size_t>> holes_by_size_;
};

}  // namespace gangway::runtime::cpu
