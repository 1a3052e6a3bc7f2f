// SPDX-License-Identifier: GPL-3.0-or-later WITH GCC-exception-3.1
// What the streams and modules of one device share.
#pragma once

#include <atomic>
#include <mutex>
#include <optional>

#include "libgomp-plugin/cpu/arena.h"
#include "libgomp-plugin/cpu/check/checker.h"
#include "libgomp-plugin/cpu/workers.h"

namespace gangway::runtime::cpu {

class Machine {
 public:
  explicit Machine(std::size_t memory);

  DeviceAddress allocate(std::size_t bytes, bool pinned = false);
  void release(DeviceAddress address);
  void lay_out(DeviceAddress allocation, std::span<const NamedExtent> objects);
  Arena& arena() { return arena_; }
  Launcher& launcher() { return launcher_; }

  void reserve_stack(std::size_t bytes);
  [[nodiscard]] std::size_t reserved_stack() const { return reserved_stack_; }

  // These three do nothing after a fault.
  void run(Launch& launch) noexcept;
  void copy(void* to, const void* from, std::size_t bytes);
  void clear(DeviceAddress to, std::size_t bytes);

  // As on a GPU, the first fault stops all work on the device, and is raised from then on.
  void raise_fault();

 private:
  Arena arena_;
  std::optional<Checker> checker_;
  std::atomic<std::size_t> reserved_stack_ = 1024;
  std::atomic<bool> faulted_ = false;
  std::mutex mutex_;
  std::optional<DriverError> fault_;
  Workers workers_;
  Launcher launcher_{workers_, faulted_};
};

}  // namespace gangway::runtime::cpu
