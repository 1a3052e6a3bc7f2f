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
constexpr std::chrono::microseconds gap_in_burst{8};
constexpr std::chrono::microseconds longest_burst{500};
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

void Tasks::start(Region& region, const Arguments& arguments, std::function<void()> completed) {
  last_start_.store(Clock::now(), std::memory_order_relaxed);
  std::unique_lock lock(mutex_);
  if (!watcher_.joinable()) watcher_ = start_thread("gangway-tasks", [this] { watch(); });
  Track& track = choose_track();
  ++track.load;
  Task task{nullptr, std::move(completed)};
  if (!track.spare_events.empty()) {
    task.end = std::move(track.spare_events.back());
    track.spare_events.pop_back();
  }
  lock.unlock();

  if (!task.end) task.end = resources_.device->create_event(false);
  const std::lock_guard launching(track.launching);
  Execution(track.lane, region).run(arguments);
  track.lane.stream().record(*task.end);

  lock.lock();
  track.tasks.push_back(std::move(task));
  if (running_++ == 0) started_.notify_one();
}

std::vector<const Lane*> Tasks::lanes() {
  const std::lock_guard lock(mutex_);
  std::vector<const Lane*> lanes;
  for (const Track& track : tracks_) lanes.push_back(&track.lane);
  return lanes;
}

// Says whether the track had a complete task.
bool Tasks::retire_first(Track& track, std::unique_lock<std::mutex>& lock) {
  if (track.tasks.empty()) return false;
  Task& task = track.tasks.front();
  lock.unlock();
  const bool done = task.end->done();
  if (done) {
    track.lane.print_output();
    task.completed();
  }
  lock.lock();
  if (!done) return false;

  track.spare_events.push_back(std::move(task.end));
  track.tasks.pop_front();
  if (--track.load == 0) {
    track.lane.completed();
    track.lane.trim_scratch();
  }
  --running_;
  return true;
}

void Tasks::let_burst_pass() const {
  const Clock::time_point limit = Clock::now() + longest_burst;
  for (;;) {
    const Clock::time_point quiet = last_start_.load(std::memory_order_relaxed) + gap_in_burst;
    if (std::min(quiet, limit) <= Clock::now()) return;
    while (Clock::now() < quiet) std::this_thread::yield();
  }
}

void Tasks::watch() {
  const auto retired_any = [this] {
    if (idle()) return false;
    let_burst_pass();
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
