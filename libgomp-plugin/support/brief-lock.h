// SPDX-License-Identifier: GPL-3.0-or-later WITH GCC-exception-3.1
#pragma once

#include <atomic>
#include <thread>

namespace gangway::runtime {

// For what is nearly always held for nanoseconds.  A launch takes about ten locks, and a std::mutex
// costs a second atomic instruction and two calls each time.
class BriefLock {
 public:
  void lock() {
    while (held_.test_and_set(std::memory_order_acquire)) std::this_thread::yield();
  }
  void unlock() { held_.clear(std::memory_order_release); }

 private:
  std::atomic_flag held_;
};

}  // namespace gangway::runtime
