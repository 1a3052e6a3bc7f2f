// SPDX-License-Identifier: GPL-3.0-or-later WITH GCC-exception-3.1
#include "libgomp-plugin/tasks.h"

#include <algorithm>

#include "libgomp-plugin/execution.h"
#include "libgomp-plugin/threads.h"

namespace gangway::runtime {
namespace {

// The driver feeds the device through 8 channels, so more streams would wait for each other anyway.
constexpr std::size_t most_tracks = 8;
// Looking takes the driver's lock from a thread that is starting tasks, so the watcher lets a burst
// of them pass, up to a limit.
constexpr std::chrono::microseconds longest_burst{500};
// Of the tasks of a burst, this many share a lane and an event.
constexpr std::ptrdiff_t largest_batch = 16;
// How often the watcher looks, once tasks have turned out to be long.
constexpr std::chrono::microseconds patient_interval{20};

}  // namespace

Tasks::~Tasks() {
  {
    const std::lock_guard lock(mutex_);
    stopping_ = true;
  }
  started_.notify_one();
  if (watcher_.joinable()) watcher_.join();
}

Tasks::Track& Tasks::choose_track() {
  const auto best = std::ranges::min_element(tracks_, {}, &Track::load);
  if (best != tracks_.end() && (best->load == 0 || tracks_.size() == most_tracks)) return *best;
  return tracks_.emplace_back(resources_);
}

void Tasks::start(Task task) {
  burst_.during([&](bool hand_over) {
    const bool was_idle = running_++ == 0;
    if (hand_over && !was_idle && !task.region->plan_waits()) {
      const std::lock_guard lock(handing_);
      handed_over_.push_back(std::move(task));
      return;
    }
    std::unique_lock lock(mutex_);
    if (!watcher_.joinable()) watcher_ = start_thread("gangway-tasks", [this] { watch(); });
    launch({&task, 1}, lock);
    if (was_idle) started_.notify_one();
  });
}

void Tasks::launch(std::span<Task> tasks, std::unique_lock<std::mutex>& lock) {
  Track& track = choose_track();
  track.load += tasks.size();
  Batch batch;
  if (!track.spare_events.empty()) {
    batch.end = std::move(track.spare_events.back());
    track.spare_events.pop_back();
  }
  lock.unlock();

  if (!batch.end) batch.end = resources_.device->create_event(false);
  const std::lock_guard launching(track.launching);
  for (Task& task : tasks) {
    Execution(track.lane, *task.region).run(task.arguments);
    batch.completions.push_back(std::move(task.completed));
  }
  track.lane.stream().record(*batch.end);

  lock.lock();
  track.batches.push_back(std::move(batch));
}

std::vector<const Lane*> Tasks::lanes() {
  const std::lock_guard lock(mutex_);
  std::vector<const Lane*> lanes;
  for (const Track& track : tracks_) lanes.push_back(&track.lane);
  return lanes;
}

// Says whether the track had a complete batch.
bool Tasks::retire_first(Track& track, std::unique_lock<std::mutex>& lock) {
  if (track.batches.empty()) return false;
  Batch& batch = track.batches.front();
  lock.unlock();
  const bool done = batch.end->done();
  if (done) {
    track.lane.print_output();
    for (const std::function<void()>& completed : batch.completions) completed();
  }
  lock.lock();
  if (!done) return false;

  const std::size_t count = batch.completions.size();
  track.spare_events.push_back(std::move(batch.end));
  track.batches.pop_front();
  if ((track.load -= count) == 0) {
    track.lane.completed();
    track.lane.trim_scratch();
  }
  running_ -= count;
  return true;
}

// Returns when the burst is over or has lasted long, or after a full batch.
void Tasks::launch_burst() {
  const auto limit = std::chrono::steady_clock::now() + longest_burst;
  for (std::vector<Task> tasks;; tasks.clear()) {
    const bool is_over = burst_.is_over() || std::chrono::steady_clock::now() > limit;
    {
      const std::lock_guard lock(handing_);
      const auto end = handed_over_.begin() + std::min(std::ssize(handed_over_), largest_batch);
      std::move(handed_over_.begin(), end, std::back_inserter(tasks));
      handed_over_.erase(handed_over_.begin(), end);
    }
    if (tasks.empty() && is_over) return;
    if (tasks.empty()) {
      std::this_thread::yield();
      continue;
    }
    std::unique_lock lock(mutex_);
    launch(tasks, lock);
    if (std::ssize(tasks) == largest_batch) return;
  }
}

void Tasks::watch() {
  const auto retired_any = [this] {
    if (idle()) return false;
    launch_burst();
    std::unique_lock lock(mutex_);
    bool any = false;
    // The deque grows while the lock is released, which spoils its iterators.
    for (std::size_t index = 0; index < tracks_.size(); ++index)
      while (retire_first(tracks_[index], lock)) any = true;
    return any;
  };
  try {
    for (;;) {
      while (spin_briefly(retired_any)) continue;
      while (!idle() && !retired_any()) std::this_thread::sleep_for(patient_interval);
      std::unique_lock lock(mutex_);
      started_.wait(lock, [this] { return stopping_ || !idle(); });
      if (stopping_) return;
    }
  } catch (const std::exception& error) {
    fail_(error);
  }
}

}  // namespace gangway::runtime
