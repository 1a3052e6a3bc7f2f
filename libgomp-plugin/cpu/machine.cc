// SPDX-License-Identifier: GPL-3.0-or-later WITH GCC-exception-3.1
#include "libgomp-plugin/cpu/machine.h"

#include <algorithm>
#include <cstring>

#include "libgomp-plugin/cpu/copy.h"
#include "libgomp-plugin/support/settings.h"

namespace gangway::runtime::cpu {

Machine::Machine(std::size_t memory) : arena_(memory) {
  if (settings().check) checker_.emplace(arena_);
}

DeviceAddress Machine::allocate(std::size_t bytes, bool pinned) {
  return checker_ ? checker_->memory().allocate(bytes, pinned) : arena_.allocate(bytes);
}

void Machine::release(DeviceAddress address) {
  checker_ ? checker_->memory().release(address) : arena_.release(address);
}

void Machine::lay_out(DeviceAddress allocation, std::span<const NamedExtent> objects) {
  if (checker_) checker_->memory().lay_out(allocation, objects);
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
  if (checker_) checker_->memory().copied(as_address(to), as_address(from), bytes);
  // A region may copy a constant array back into read-only memory.
  const bool to_host = !arena_.holds(as_address(to), bytes);
  copy_memory(workers_, static_cast<std::byte*>(to), static_cast<const std::byte*>(from), bytes,
              to_host);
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
