// SPDX-License-Identifier: GPL-3.0-or-later WITH GCC-exception-3.1
// The order and the timing of a stream's work.
//
// Work starts when someone waits for it, on the waiter's own thread, so that a synchronous launch
// wakes nobody.  Otherwise the queue's thread starts it after a short delay, which also gives a
// program that forgets to wait its stale data every time.
#pragma once

#include <condition_variable>
#include <cstdint>
#include <deque>
#include <functional>
#include <mutex>

#include "libgomp-plugin/support/threads.h"

namespace gangway::runtime::cpu {

class Queue {
 public:
  // The number of tasks up to and including some task.
  using Ticket = std::uint64_t;

  // Finishes all tasks.
  ~Queue() { finish(last()); }

  // The task must not throw.
  Ticket push(std::function<void()> task);
  // Runs a task after the others and waits for it, without ever waking the queue's thread.
  void run_now(std::function<void()> task);
  Ticket last();
  void finish(Ticket ticket);
  // If it has not, the work starts without further delay.
  bool has_finished(Ticket ticket);

 private:
  void run_next(std::unique_lock<std::mutex>& lock);
  void finish(std::unique_lock<std::mutex>& lock, Ticket ticket);
  void serve();

  std::mutex mutex_;
  std::condition_variable wanted_;
  std::condition_variable advanced_;
  std::deque<std::function<void()>> tasks_;
  Ticket pushed_ = 0;
  Ticket finished_ = 0;
  Ticket due_ = 0;  // the queue's thread runs the tasks up to this one
  bool running_ = false;
  bool asleep_ = false;
  Helpers helpers_{"gangway-stream", mutex_, wanted_};
};

}  // namespace gangway::runtime::cpu
