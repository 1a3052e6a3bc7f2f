// SPDX-License-Identifier: GPL-3.0-or-later WITH GCC-exception-3.1
#include "libgomp-plugin/async/queue.h"

#include <algorithm>

namespace gangway::runtime {
namespace {

// How far a program may run ahead of a queue's thread, which bounds the memory that this takes.
constexpr std::size_t most_waiting = 1024;

}  // namespace

Queue::Queue(Resources& resources, std::atomic<Tick>& clock, FailureHandler fail)
    : lane_(resources), clock_(clock), fail_(std::move(fail)) {}

Tick Queue::submit(Pace pace, std::function<void()> work) {
  std::unique_lock lock(mutex_);
  changed_.wait(lock, [this] { return waiting_.size() < (shared_ ? 1 : most_waiting); });
  const Tick tick = ++clock_;
  submitted_ = tick;
  if (waiting_.empty() && (pace == Pace::quick || shared_)) {
    work();
    issued_ = tick;
    return tick;
  }
  waiting_.push_back({tick, std::move(work)});
  helpers_.start(1, [this] { serve(); });
  lock.unlock();
  changed_.notify_all();
  return tick;
}

void Queue::serve() {
  for (std::unique_lock lock(mutex_);;) {
    if (waiting_.empty()) {
      lock.unlock();
      spin_briefly([this] { return !has_caught_up(); });
      lock.lock();
      changed_.wait(lock, [this] { return helpers_.should_stop() || !waiting_.empty(); });
      if (waiting_.empty()) return;
    }
    const Waiting next = std::move(waiting_.front());
    lock.unlock();
    try {
      next.work();
    } catch (const std::exception& error) {
      fail_(error);
    }
    lock.lock();
    waiting_.pop_front();
    issued_ = next.tick;
    changed_.notify_all();
  }
}

void Queue::wait_for(Queue& other) {
  if (&other == this || other.idle()) return;
  const std::shared_ptr event = lane_.resources().device->create_event(false);
  const Tick recorded =
      other.submit(Pace::quick, [&other, event] { other.lane_.stream().record(*event); });
  submit(other.issued_ >= recorded ? Pace::quick : Pace::slow,
         [this, first = other.shared_from_this(), recorded, event] {
           first->catch_up_with(recorded);
           lane_.stream().wait(*event);
         });
}

void Queue::catch_up_with(Tick tick) {
  const auto caught_up = [&] { return issued_ >= tick; };
  if (caught_up() || spin_briefly(caught_up)) return;
  std::unique_lock lock(mutex_);
  changed_.wait(lock, caught_up);
}

void Queue::wait() {
  catch_up();
  const Tick tick = issued_;
  lane_.wait();
  note_completed(tick);
}

bool Queue::idle() {
  const Tick tick = issued_;
  if (tick != submitted_ || !lane_.idle()) return false;
  note_completed(tick);
  return true;
}

void Queue::trim_scratch() {
  const std::lock_guard lock(mutex_);
  if (completed_ == submitted_) lane_.trim_scratch();
}

void Queue::note_completed(Tick tick) {
  const std::lock_guard lock(mark_mutex_);
  completed_ = std::max(completed_.load(), tick);
}

void* Queue::share_stream() {
  std::unique_lock lock(mutex_);
  void* handle = lane_.stream().native_handle();
  // Where there is no such stream, the program still expects to tell queues apart.
  if (handle == nullptr) return this;
  shared_ = true;
  changed_.wait(lock, [this] { return waiting_.empty(); });
  return handle;
}

void Queue::adopt_stream(std::unique_ptr<Stream> stream) {
  if (stream->native_handle() == share_stream()) return;
  wait();
  const std::scoped_lock lock(mutex_, mark_mutex_);
  lane_.replace_stream(std::move(stream));
}

bool Queue::may_be_running(Tick after, Tick until) const {
  const Tick last = std::min(until, submitted_.load());
  return last > after && last > completed_;
}

void Queue::poll() {
  const std::lock_guard lock(mark_mutex_);
  if (marked_ > completed_) {
    if (!mark_->done()) return;
    completed_ = marked_;
  }
  if (issued_ == completed_) return;
  if (!mark_) mark_ = lane_.resources().device->create_event(false);
  marked_ = issued_;
  lane_.stream().record(*mark_);
}

}  // namespace gangway::runtime
