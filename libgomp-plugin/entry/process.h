// SPDX-License-Identifier: GPL-3.0-or-later WITH GCC-exception-3.1
// What the whole process shares: the driver and its devices.
#pragma once

#include <atomic>
#include <memory>
#include <vector>

#include "libgomp-plugin/entry/accelerator.h"

namespace gangway::runtime {

// libgomp opens and closes a device under its own lock, and uses it only in between.
class Process {
 public:
  // Opens the driver at the first call, and ends the program if it should be there and is not.
  static Process& instance();

  [[nodiscard]] unsigned device_count() const { return devices_.size(); }
  [[nodiscard]] bool is_open(unsigned ordinal) const {
    return devices_[ordinal].accelerator != nullptr;
  }
  static bool has_opened_any();
  void open(unsigned ordinal);
  void close(unsigned ordinal);
  // Ends the program if a parent process opened the device.
  Accelerator& device(unsigned ordinal);

  // Whether a device should be left as it is instead of being torn down: at exit other threads may
  // still use it, and in a forked child its threads and its context are gone.
  [[nodiscard]] bool is_leaving(unsigned ordinal) const;

 private:
  struct Slot {
    std::unique_ptr<Accelerator> accelerator;
    bool inherited = false;
  };

  class ExitWatch;

  Process();
  static void at_exit(int status, void* unused);
  static void after_fork();

  static ExitWatch* const main_thread_watch_;

  std::unique_ptr<Driver> driver_;
  std::vector<Slot> devices_;
  std::atomic<bool> exiting_ = false;
};

}  // namespace gangway::runtime
