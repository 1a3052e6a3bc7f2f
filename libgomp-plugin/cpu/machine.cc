// SPDX-License-Identifier: GPL-3.0-or-later WITH GCC-exception-3.1
#include "libgomp-plugin/cpu/machine.h"

#include <algorithm>
#include <cstring>

#include "libgomp-plugin/settings.h"

namespace gangway::runtime::cpu {
namespace {

// A copy of more than this is shared among the cores.
constexpr std::size_t copy_piece_bytes = std::size_t{4} << 20;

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
  if (bytes <= copy_piece_bytes || source.overlaps({device_address(to), bytes})) {
    std::memmove(to, from, bytes);
    return;
  }
  std::atomic<std::size_t> unclaimed = 0;
  workers_.run([&](Workers::Job& job) {
    job.recruit();
    for (std::size_t at = 0; (at = unclaimed.fetch_add(copy_piece_bytes)) < bytes;) {
      std::memcpy(static_cast<std::byte*>(to) + at, static_cast<const std::byte*>(from) + at,
                  std::min(copy_piece_bytes, bytes - at));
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
