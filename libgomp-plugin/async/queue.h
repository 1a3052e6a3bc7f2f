// SPDX-License-Identifier: GPL-3.0-or-later WITH GCC-exception-3.1
// Asynchronous queues.
//
// Work normally goes straight into the queue's stream.  What would make its caller wait, such as a
// copy of pageable memory, goes to the queue's own thread instead, and later work follows it there
// until that thread has caught up.
#pragma once

#include <atomic>
#include <condition_variable>
#include <deque>
#include <functional>
#include <memory>
#include <mutex>

#include "libgomp-plugin/lane/failure.h"
#include "libgomp-plugin/lane/lane.h"
#include "libgomp-plugin/support/threads.h"

namespace gangway::runtime {

// A device numbers the work of all its queues in the order of submission.
using Tick = std::uint64_t;

// It may be destroyed only when it is idle.
class Queue : public std::enable_shared_from_this<Queue> {
 public:
  enum class Pace { quick, slow };

  Queue(Resources& resources, std::atomic<Tick>& clock, FailureHandler fail);

  // Only submitted work may use the lane.
  Lane& lane() { return lane_; }
  Tick submit(Pace pace, std::function<void()> work);
  // Work that is submitted later waits for what `other` has now.
  void wait_for(Queue& other);
  // Returns once everything so far is in the stream.
  void catch_up() { catch_up_with(submitted_); }
  [[nodiscard]] bool has_caught_up() const { return issued_ == submitted_; }
  void wait();
  bool idle();
  // Does nothing unless all work is known to be complete.
  void trim_scratch();

  // Gives the program the stream.  From then on all work is in it when `submit` returns, so that
  // the program's own work there keeps its order.
  void* share_stream();
  void adopt_stream(std::unique_ptr<Stream> stream);
  [[nodiscard]] bool is_shared() const { return shared_; }

  // Whether work that was submitted in (after, until] may still be running.
  [[nodiscard]] bool may_be_running(Tick after, Tick until) const;
  // Finds out, without waiting, how far the device has got.
  void poll();

 private:
  struct Waiting {
    Tick tick;
    std::function<void()> work;
  };

  void serve();
  void catch_up_with(Tick tick);
  void note_completed(Tick tick);

  Lane lane_;
  std::atomic<Tick>& clock_;
  const FailureHandler fail_;
  std::atomic<Tick> submitted_ = 0;
  std::atomic<Tick> issued_ = 0;
  std::atomic<Tick> completed_ = 0;

  std::mutex mutex_;
  std::condition_variable changed_;
  std::deque<Waiting> waiting_;  // the first stays while the thread works on it
  std::atomic<bool> shared_ = false;

  std::mutex mark_mutex_;
  std::unique_ptr<Event> mark_;
  Tick marked_ = 0;

  Helpers helpers_{"gangway-queue", mutex_, changed_};
};

}  // namespace gangway::runtime
