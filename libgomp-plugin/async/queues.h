// SPDX-License-Identifier: GPL-3.0-or-later WITH GCC-exception-3.1
// OpenACC's queues on a device, and the memory that their work may still need.
#pragma once

#include <atomic>
#include <deque>
#include <functional>
#include <memory>
#include <mutex>
#include <vector>

#include "libgomp-plugin/async/pending-copies.h"
#include "libgomp-plugin/async/queue.h"

namespace gangway::runtime {

class Queues {
 public:
  Queues(Resources& resources, FailureHandler fail)
      : resources_(resources), fail_(std::move(fail)) {}

  Queue& create();
  void destroy(Queue& queue);
  std::vector<std::shared_ptr<Queue>> all();

  // Whether an upload could read its source now and get what it would get in its turn.
  bool source_is_ready(const Transfer& upload);
  // With `capture`, an upload whose source is ready reads it before this returns.
  void copy(Queue& queue, const Transfer& transfer, const Site* site, bool capture);
  PendingCopies& pending_copies() { return pending_copies_; }
  // While this is on, waiting downloads to a stack are dropped when their turn comes.
  void abandon_stacks(bool on) { stacks_abandoned_ = on; }

  // libgomp's callbacks only free host memory that earlier uploads read, and device memory, which
  // `release` keeps for as long as needed.  So they need not wait for the device.
  void call_back(Queue& queue, void (*function)(void*), void* data);

  // With stock GCC a synchronous download waits for all queues, and a missing `wait` goes unseen.
  // Here it waits for those that may be writing its block: by a launch that had it as an argument,
  // or by what the program put in their streams.
  void note_launch(Queue& queue, MemoryPool::Block& block) const;
  void wait_for_writers(DeviceAddress address);

  // Also gives back the memory that was kept for its work.
  void wait(Queue& queue);

  // A block that is released is used again only when no queued work can still touch it.
  DeviceAddress allocate(std::size_t bytes);
  // False if no block begins at `address`.
  bool release(DeviceAddress address);

 private:
  struct RetiredBlock {
    MemoryPool::Block block;
    Tick retired;
  };

  void copy_later(Queue& queue, const Transfer& transfer, const Site* site);
  [[nodiscard]] bool may_be_in_use(const RetiredBlock& retired) const;
  bool keep_if_in_use(const RetiredBlock& retired);
  void recycle_unused();
  void reclaim();

  Resources& resources_;
  const FailureHandler fail_;
  std::atomic<Tick> clock_ = 0;
  std::atomic<bool> stacks_abandoned_ = false;
  PendingCopies& pending_copies_ = PendingCopies::instance();
  // libgomp takes no lock in its callbacks, and counts on their running one at a time.
  std::mutex callback_mutex_;

  std::mutex mutex_;
  std::deque<RetiredBlock> retired_;
  std::atomic<bool> any_retired_ = false;
  std::atomic<std::size_t> bytes_since_reclaim_ = 0;
  std::vector<std::shared_ptr<Queue>> queues_;
};

}  // namespace gangway::runtime
