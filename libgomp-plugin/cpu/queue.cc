// SPDX-License-Identifier: GPL-3.0-or-later WITH GCC-exception-3.1
#include "libgomp-plugin/cpu/queue.h"

#include <utility>

namespace gangway::runtime::cpu {
namespace {

// Work for which nobody waits starts after one or two of these.
constexpr std::chrono::milliseconds tick{1};

}  // namespace

Queue::Ticket Queue::push(std::function<void()> task) {
  const std::lock_guard lock(mutex_);
  helpers_.start(1, [this] { serve(); });
  tasks_.push_back(std::move(task));
  if (asleep_) wanted_.notify_one();
  return ++pushed_;
}

Queue::Ticket Queue::last() {
  const std::lock_guard lock(mutex_);
  return pushed_;
}

void Queue::run_next(std::unique_lock<std::mutex>& lock) {
  running_ = true;
  std::function<void()> task = std::move(tasks_.front());
  tasks_.pop_front();
  lock.unlock();
  std::exchange(task, nullptr)();
  lock.lock();
  running_ = false;
  ++finished_;
  advanced_.notify_all();
}

void Queue::run_now(std::function<void()> task) {
  std::unique_lock lock(mutex_);
  tasks_.push_back(std::move(task));
  finish(lock, ++pushed_);
}

void Queue::finish(Ticket ticket) {
  std::unique_lock lock(mutex_);
  finish(lock, ticket);
}

void Queue::finish(std::unique_lock<std::mutex>& lock, Ticket ticket) {
  while (finished_ < ticket) {
    if (running_) {
      advanced_.wait(lock);
    } else {
      run_next(lock);
    }
  }
}

bool Queue::has_finished(Ticket ticket) {
  const std::lock_guard lock(mutex_);
  if (finished_ >= ticket) return true;
  if (due_ < ticket) {
    due_ = ticket;
    wanted_.notify_one();
  }
  return false;
}

void Queue::serve() {
  std::unique_lock lock(mutex_);
  Ticket seen = 0;
  while (!helpers_.should_stop()) {
    if (finished_ < due_) {
      finish(lock, due_);
    } else if (seen == pushed_) {
      asleep_ = true;
      wanted_.wait(lock);
      asleep_ = false;
    } else {
      seen = pushed_;
      wanted_.wait_for(lock, tick);
      due_ = std::max(due_, seen);
    }
  }
}

}  // namespace gangway::runtime::cpu
