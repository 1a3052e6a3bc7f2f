// SPDX-License-Identifier: GPL-3.0-or-later WITH GCC-exception-3.1
// Tells when a program starts tasks as fast as it can.  The driver's call is then most of each,
// and another thread can make it while libgomp prepares the next.
#pragma once

#include <atomic>
#include <chrono>

#include "libgomp-plugin/settings.h"
#include "libgomp-plugin/threads.h"

namespace gangway::runtime {

// Threads may lose each other's counts, which only changes who calls the driver.
class Burst {
 public:
  // Runs `launch`, telling it whether to hand the work over.
  template <class Launch>
  void during(Launch launch) {
    const unsigned length = is_over() ? 0 : length_.load(std::memory_order_relaxed) + 1;
    length_.store(length, std::memory_order_relaxed);
    launch(has_spare_cpu_ && length >= shortest);
    last_end_.store(Clock::now(), std::memory_order_relaxed);
  }

  [[nodiscard]] bool is_over() const {
    return Clock::now() > last_end_.load(std::memory_order_relaxed) + longest_gap;
  }

 private:
  using Clock = std::chrono::steady_clock;
  // Fewer launches would not repay waking a thread.
  static constexpr unsigned shortest = 8;
  static constexpr std::chrono::microseconds longest_gap{8};

  const bool has_spare_cpu_ = usable_cpus() > 1 && settings().device != DeviceChoice::cpu;
  std::atomic<unsigned> length_ = 0;
  std::atomic<Clock::time_point> last_end_;
};

}  // namespace gangway::runtime
