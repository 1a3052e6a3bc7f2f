// SPDX-License-Identifier: GPL-3.0-or-later WITH GCC-exception-3.1
#include "libgomp-plugin/async/tasks.h"

#include <algorithm>

#include "libgomp-plugin/lane/execution.h"

namespace gangway::runtime {
namespace {

// The driver feeds the device through 8 channels, so more streams would wait for each other anyway.
constexpr std::size_t most_tracks = 8;
// Looking takes the driver's lock from the feeder, so during a burst the watcher looks this seldom.
constexpr std::chrono::microseconds burst_interval{25};
// A task is brief if its batch is complete within this time, and this much for each member.
constexpr std::chrono::microseconds time_of_brief_batch{80};
constexpr std::chrono::microseconds time_of_brief_task{8};
// How often the watcher looks, once tasks have turned out to be long.
constexpr std::chrono::microseconds patient_interval{20};

}  // namespace

Tasks::Tasks(Resources& resources, FailureHandler fail)
    : resources_(resources), fail_(std::move(fail)), feeder_([this](std::vector<Task> tasks) {
        try {
          launch(std::move(tasks));
        } catch (const std::exception& error) {
          fail_(error);
        }
      }) {}

Tasks::Track& Tasks::least_loaded_track() {
  const auto best = std::ranges::min_element(tracks_, {}, &Track::load);
  if (best != tracks_.end() && (best->load == 0 || tracks_.size() == most_tracks)) return *best;
  return tracks_.emplace_back(resources_);
}

// Tasks that end before the driver has taken the next cannot overlap, and one stream costs less.
Tasks::Track& Tasks::choose_track(std::span<const Task> tasks) {
  const bool are_brief =
      std::ranges::all_of(tasks, [](const Task& task) -> bool { return task.region->is_brief; });
  Track& track = are_brief && brief_track_ != nullptr ? *brief_track_ : least_loaded_track();
  if (are_brief && track.load == 0) brief_track_ = &track;
  if (!are_brief && brief_track_ == &track) brief_track_ = nullptr;
  return track;
}

void Tasks::start(Task task) {
  if (running_++ == 0) {
    const std::lock_guard lock(mutex_);
    helpers_.start(1, [this] { watch(); });
    started_.notify_one();
  }
  if (feeder_.take(task)) return;
  std::vector<Task> alone;
  alone.push_back(std::move(task));
  launch(std::move(alone));
  feeder_.note_launch();
}

void Tasks::launch(std::vector<Task> tasks) {
  std::unique_lock lock(mutex_);
  Track& track = choose_track(tasks);
  track.load += tasks.size();
  Batch batch{nullptr, std::move(tasks), std::chrono::steady_clock::now()};
  if (!track.spare_events.empty()) {
    batch.end = std::move(track.spare_events.back());
    track.spare_events.pop_back();
  }
  lock.unlock();

  if (!batch.end) batch.end = resources_.device->create_event(false);
  const std::lock_guard launching(track.launching);
  for (const Task& task : batch.tasks) Execution(track.lane, *task.region).run(task.arguments);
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
  const std::size_t count = batch.tasks.size();
  const bool done = batch.end->done();
  if (done) {
    track.lane.print_output();
    const bool were_brief = std::chrono::steady_clock::now() - batch.start <
                            time_of_brief_batch + time_of_brief_task * count;
    for (const Task& task : batch.tasks) {
      if (task.region->is_brief != were_brief) task.region->is_brief = were_brief;
      task.completed();
    }
    batch.tasks.clear();
  }
  lock.lock();
  if (!done) return false;

  track.spare_events.push_back(std::move(batch.end));
  track.batches.pop_front();
  if ((track.load -= count) == 0) {
    track.lane.completed();
    track.lane.trim_scratch();
  }
  running_ -= count;
  return true;
}

// Says whether there were any.
bool Tasks::retire_complete() {
  if (idle()) return false;
  const auto next_look = std::chrono::steady_clock::now() + burst_interval;
  spin_briefly([&] { return !feeder_.is_busy() || std::chrono::steady_clock::now() > next_look; });
  std::unique_lock lock(mutex_);
  bool any = false;
  // The deque grows while the lock is released, which spoils its iterators.
  for (std::size_t index = 0; index < tracks_.size(); ++index)
    while (retire_first(tracks_[index], lock)) any = true;
  return any;
}

void Tasks::watch() {
  try {
    for (;;) {
      while (spin_briefly([this] { return retire_complete(); })) continue;
      while (!idle() && !retire_complete()) std::this_thread::sleep_for(patient_interval);
      std::unique_lock lock(mutex_);
      started_.wait(lock, [this] { return helpers_.should_stop() || !idle(); });
      if (helpers_.should_stop()) return;
    }
  } catch (const std::exception& error) {
    fail_(error);
  }
}

}  // namespace gangway::runtime
