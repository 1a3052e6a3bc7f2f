// SPDX-License-Identifier: GPL-3.0-or-later WITH GCC-exception-3.1
#include "libgomp-plugin/cpu/machine.h"

#include <algorithm>
#include <cstring>

#include "libgomp-plugin/settings.h"

namespace gangway::runtime::cpu {
namespace {

// A copy of more than this is shared among the cores.
constexpr std::size_t least_shared_copy = std::size_t{2} << 20;

// A region may copy a constant array back into read-only memory.
void copy_if_different(void* to, const void* from, std::size_t bytes) {
  if (std::memcmp(to, from, bytes) != 0) std::memmove(to, from, bytes);
}

}  // namespace

Machine::Machine(std::size_t memory) : arena_(memory) {
  if (settings().check) checker_.emplace(arena_);
}

DeviceAddress Machine::allocate(std::size_t bytes, bool pinned) {
  return checker_ ? checker_->memory().allocate(bytes, pinned) : arena_.allocate(bytes);
}

void Machine::release(DeviceAddress address) {
  checker_ ? checker_->memory().release(address) : arena_.release(address);
}

void Machine::reserve_stack(std::size_t bytes) {
  const std::lock_guard lock(mutex_);
  reserved_stack_ = std::max<std::size_t>(reserved_stack_, bytes);
}

void Machine::run(Launch& launch) noexcept {
  if (faulted_) return;
  const auto stop = [this](const DriverError& error) {
    const std::lock_guard lock(mutex_);
    if (!fault_) fault_ = error;
    faulted_ = true;
  };
  try {
    checker_ ? checker_->run(launcher_, launch) : launcher_.run(launch);
  } catch (const DriverError& error) {
    stop(error);
  } catch (const std::exception& error) {
    stop({DriverError::Cause::other,
          "the CPU device cannot run " + launch.kernel.name + ": " + error.what()});
  }
}

void Machine::copy(void* to, const void* from, std::size_t bytes) {
  if (faulted_) return;
  if (checker_) checker_->memory().copied(device_address(to), device_address(from), bytes);
  const Extent source{device_address(from), bytes};
  if (bytes <= least_shared_copy || source.overlaps({device_address(to), bytes})) {
    return copy_if_different(to, from, bytes);
  }
  // The C library copies large pieces past the caches.
  const std::size_t piece = align_up(bytes / workers_.cores() + 1, least_shared_copy / 2);
  std::atomic<std::size_t> unclaimed = 0;
  workers_.run([&](Workers::Job& job) {
    job.recruit();
    for (std::size_t at = 0; (at = unclaimed.fetch_add(piece)) < bytes;) {
      copy_if_different(static_cast<std::byte*>(to) + at, static_cast<const std::byte*>(from) + at,
                        std::min(piece, bytes - at));
    }
  });
}

void Machine::clear(DeviceAddress to, std::size_t bytes) {
  if (faulted_) return;
  if (checker_) checker_->memory().written(to, bytes);
  std::memset(host_pointer(to), 0, bytes);
}

void Machine::raise_fault() {
  if (!faulted_) return;
  const std::lock_guard lock(mutex_);
  if (fault_) throw DriverError(*fault_);
}

}  // namespace gangway::runtime::cpu
