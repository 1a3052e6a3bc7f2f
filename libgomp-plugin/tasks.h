// SPDX-License-Identifier: GPL-3.0-or-later WITH GCC-exception-3.1
// OpenMP's `target nowait` regions.  libgomp starts one only when its dependences are met, so any
// lane will do for it, and must be told when it is complete.
#pragma once

#include <atomic>
#include <chrono>
#include <condition_variable>
#include <deque>
#include <functional>
#include <memory>
#include <mutex>
#include <thread>
#include <vector>

#include "libgomp-plugin/failure.h"
#include "libgomp-plugin/lane.h"

namespace gangway::runtime {

class Tasks {
 public:
  Tasks(Resources& resources, FailureHandler fail)
      : resources_(resources), fail_(std::move(fail)) {}
  // No task may be running.
  ~Tasks();

  // Launches the region.  Another thread calls `completed`.
  void start(Region& region, const Arguments& arguments, std::function<void()> completed);
  [[nodiscard]] bool idle() const { return running_ == 0; }
  std::vector<const Lane*> lanes();

 private:
  using Clock = std::chrono::steady_clock;
  struct Task {
    std::unique_ptr<Event> end;
    std::function<void()> completed;
  };
  struct Track {
    explicit Track(Resources& resources) : lane(resources) {}

    std::mutex launching;
    Lane lane;
    std::size_t load = 0;  // counts the tasks that are being launched too
    std::deque<Task> tasks;
    std::vector<std::unique_ptr<Event>> spare_events;
  };

  Track& choose_track();
  bool retire_first(Track& track, std::unique_lock<std::mutex>& lock);
  void let_burst_pass() const;
  void watch();

  Resources& resources_;
  const FailureHandler fail_;
  std::atomic<std::size_t> running_ = 0;
  std::atomic<Clock::time_point> last_start_;
  std::mutex mutex_;
  std::condition_variable started_;
  std::deque<Track> tracks_;
  bool stopping_ = false;
  std::thread watcher_;
};

}  // namespace gangway::runtime
