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
#include <thread>
#include <vector>

#include "libgomp-plugin/brief-lock.h"
#include "libgomp-plugin/burst.h"
#include "libgomp-plugin/failure.h"
#include "libgomp-plugin/lane.h"

namespace gangway::runtime {

class Tasks {
 public:
  struct Task {
    Region* region;
    Arguments arguments;
    std::function<void()> completed;  // another thread calls it
  };

  Tasks(Resources& resources, FailureHandler fail)
      : resources_(resources), fail_(std::move(fail)) {}
  // No task may be running.
  ~Tasks();

  void start(Task task);
  [[nodiscard]] bool idle() const { return running_ == 0; }
  std::vector<const Lane*> lanes();

 private:
  // Tasks that follow each other on a lane, with one event after the last.
  struct Batch {
    std::unique_ptr<Event> end;
    std::vector<std::function<void()>> completions;
  };
  struct Track {
    explicit Track(Resources& resources) : lane(resources) {}

    std::mutex launching;
    Lane lane;
    std::size_t load = 0;  // counts the tasks that are being launched too
    std::deque<Batch> batches;
    std::vector<std::unique_ptr<Event>> spare_events;
  };

  Track& choose_track();
  void launch(std::span<Task> tasks, std::unique_lock<std::mutex>& lock);
  bool retire_first(Track& track, std::unique_lock<std::mutex>& lock);
  void launch_burst();
  void watch();

  Resources& resources_;
  const FailureHandler fail_;
  std::atomic<std::size_t> running_ = 0;
  Burst burst_;
  BriefLock handing_;
  std::deque<Task> handed_over_;  // for the watcher to launch
  std::mutex mutex_;
  std::condition_variable started_;
  std::deque<Track> tracks_;
  bool stopping_ = false;
  std::thread watcher_;
};

}  // namespace gangway::runtime
