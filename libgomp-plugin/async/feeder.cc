// SPDX-License-Identifier: GPL-3.0-or-later WITH GCC-exception-3.1
#include "libgomp-plugin/async/feeder.h"

#include <algorithm>

#include "libgomp-plugin/support/settings.h"

namespace gangway::runtime {
namespace {

// Fewer launches would not repay waking a thread.
constexpr unsigned shortest_burst = 8;
constexpr std::chrono::microseconds longest_gap{8};
// These share a stream and an event.
constexpr std::ptrdiff_t largest_batch = 16;

}  // namespace

Feeder::Feeder(Launch launch)
    : launch_(std::move(launch)),
      is_enabled_(has_spare_cpu() && settings().device != DeviceChoice::cpu) {}

bool Feeder::take(Task& task) {
  if (!is_enabled_ || task.region->plan_waits()) return false;
  const bool goes_on = Clock::now() < last_launch_.load(std::memory_order_relaxed) + longest_gap;
  const unsigned length = goes_on ? burst_length_.load(std::memory_order_relaxed) + 1 : 0;
  burst_length_.store(length, std::memory_order_relaxed);
  if (length < shortest_burst && !is_busy()) return false;

  bool was_idle = false;
  {
    const std::lock_guard lock(waiting_lock_);
    waiting_.push_back(std::move(task));
    was_idle = count_++ == 0;
  }
  if (was_idle) {
    const std::lock_guard lock(mutex_);
    helpers_.start(1, [this] { serve(); });
    woken_.notify_one();
  }
  note_launch();
  return true;
}

std::vector<Task> Feeder::next_batch() {
  const std::lock_guard lock(waiting_lock_);
  const auto end = waiting_.begin() + std::min(std::ssize(waiting_), largest_batch);
  std::vector<Task> batch(std::move_iterator(waiting_.begin()), std::move_iterator(end));
  waiting_.erase(waiting_.begin(), end);
  return batch;
}

void Feeder::serve() {
  for (;;) {
    while (spin_briefly([this] { return is_busy(); })) {
      std::vector<Task> batch = next_batch();
      const std::size_t size = batch.size();
      launch_(std::move(batch));
      count_ -= size;
    }
    std::unique_lock lock(mutex_);
    woken_.wait(lock, [this] { return helpers_.should_stop() || is_busy(); });
    if (helpers_.should_stop()) return;
  }
}

}  // namespace gangway::runtime
