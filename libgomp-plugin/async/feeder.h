// SPDX-License-Identifier: GPL-3.0-or-later WITH GCC-exception-3.1
// When a program starts tasks as fast as it can, the driver's call is most of each.  Another thread
// then makes those calls, while libgomp prepares the next tasks.
#pragma once

#include <atomic>
#include <chrono>
#include <condition_variable>
#include <deque>
#include <functional>
#include <mutex>
#include <vector>

#include "libgomp-plugin/program/program.h"
#include "libgomp-plugin/support/brief-lock.h"
#include "libgomp-plugin/support/threads.h"

namespace gangway::runtime {

struct Task {
  Region* region;
  Arguments arguments;
  std::function<void()> completed;  // another thread calls it
};

class Feeder {
 public:
  using Launch = std::function<void(std::vector<Task>)>;

  // The feeder's own thread calls `launch`, with a few tasks at a time.
  explicit Feeder(Launch launch);

  // Takes the task if it comes in a burst.  If not, the caller launches it and calls `note_launch`.
  bool take(Task& task);
  void note_launch() { last_launch_.store(Clock::now(), std::memory_order_relaxed); }
  [[nodiscard]] bool is_busy() const { return count_ != 0; }

 private:
  using Clock = std::chrono::steady_clock;

  std::vector<Task> next_batch();
  void serve();

  const Launch launch_;
  const bool is_enabled_;
  // Threads may lose each other's updates of these two, which only changes who calls the driver.
  std::atomic<unsigned> burst_length_ = 0;
  std::atomic<Clock::time_point> last_launch_;

  BriefLock waiting_lock_;
  std::deque<Task> waiting_;
  std::atomic<std::size_t> count_ = 0;  // of those and the ones that are being launched

  std::mutex mutex_;
  std::condition_variable woken_;
  Helpers helpers_{"gangway-feed", mutex_, woken_};
};

}  // namespace gangway::runtime
