// SPDX-License-Identifier: GPL-3.0-or-later WITH GCC-exception-3.1
// OpenMP's `target nowait` regions.  libgomp starts one only when its dependences are met, so any
// lane will do for it, and must be told when it is complete.
#pragma once

#include <atomic>
#include <condition_variable>
#include <deque>
#include <functional>
#include <memory>
#include <mutex>
#include <span>
#include <vector>

#include "libgomp-plugin/async/feeder.h"
#include "libgomp-plugin/lane/failure.h"
#include "libgomp-plugin/lane/lane.h"
#include "libgomp-plugin/support/threads.h"

namespace gangway::runtime {

// It may be destroyed only when it is idle.
class Tasks {
 public:
  Tasks(Resources& resources, FailureHandler fail);

  void start(Task task);
  [[nodiscard]] bool idle() const { return running_ == 0; }
  std::vector<const Lane*> lanes();

 private:
  // Tasks that follow each other on a lane, with one event after the last.
  struct Batch {
    std::unique_ptr<Event> end;
    std::vector<Task> tasks;
    std::chrono::steady_clock::time_point start;
  };
  struct Track {
    explicit Track(Resources& resources) : lane(resources) {}

    std::mutex launching;
    Lane lane;
    std::size_t load = 0;  // counts the tasks that are being launched too
    std::deque<Batch> batches;
    std::vector<std::unique_ptr<Event>> spare_events;
  };

  Track& least_loaded_track();
  Track& choose_track(std::span<const Task> tasks);
  void launch(std::vector<Task> tasks);
  bool retire_first(Track& track, std::unique_lock<std::mutex>& lock);
  bool retire_complete();
  void watch();

  Resources& resources_;
  const FailureHandler fail_;
  std::atomic<std::size_t> running_ = 0;
  std::mutex mutex_;
  std::condition_variable started_;
  std::deque<Track> tracks_;
  Track* brief_track_ = nullptr;  // has only brief tasks
  Feeder feeder_;
  Helpers helpers_{"gangway-tasks", mutex_, started_};
};

}  // namespace gangway::runtime
