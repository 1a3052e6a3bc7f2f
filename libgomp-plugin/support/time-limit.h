// SPDX-License-Identifier: GPL-3.0-or-later WITH GCC-exception-3.1
#pragma once

#include <chrono>
#include <functional>
#include <future>
#include <thread>

namespace gangway::runtime {

// For work that needs a lock whose holder may be waiting for the caller.  It runs on a thread of
// its own, which is left behind if it takes too long.
inline bool finishes_within(std::chrono::milliseconds limit, std::function<void()> work) {
  std::packaged_task task(std::move(work));
  const std::future<void> finished = task.get_future();
  std::thread(std::move(task)).detach();
  return finished.wait_for(limit) == std::future_status::ready;
}

}  // namespace gangway::runtime
