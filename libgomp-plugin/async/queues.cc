// SPDX-License-Identifier: GPL-3.0-or-later WITH GCC-exception-3.1
#include "libgomp-plugin/async/queues.h"

#include <pthread.h>

#include <algorithm>
#include <cstring>

namespace gangway::runtime {
namespace {

// Asking how far the queues have got takes driver calls, so it is done once for this much memory,
// in which a small block counts as `least_block_weight`.
constexpr std::size_t reclaim_interval = std::size_t{1} << 20;
constexpr std::size_t least_block_weight = reclaim_interval / 64;

std::uint64_t bit_of(Queue& queue) { return std::uint64_t{1} << queue.lane().number() % 64; }

std::vector<std::byte> host_bytes(const Transfer& transfer) {
  return {transfer.host, transfer.host + transfer.device.bytes};
}

bool is_on_own_stack(const void* address) {
  thread_local const Extent stack = [] {
    pthread_attr_t attributes{};
    void* lowest = nullptr;
    std::size_t bytes = 0;
    if (pthread_getattr_np(pthread_self(), &attributes) == 0) {
      pthread_attr_getstack(&attributes, &lowest, &bytes);
      pthread_attr_destroy(&attributes);
    }
    return Extent{as_address(lowest), bytes};
  }();
  return stack.contains(as_address(address));
}

// An asynchronous region copies a function's local variables back implicitly, often after that
// function has returned.  A program may not touch a variable that awaits a download, so one that no
// longer holds `before` is dead, and its place belongs to another.
void download_local_variable(Lane& lane, const Transfer& transfer, const Site* site,
                             const std::vector<std::byte>& before) {
  std::vector<std::byte> after(before.size());
  lane.start_copy({Direction::to_host, transfer.device, after.data()}, site);
  if (after != before && std::memcmp(transfer.host, before.data(), before.size()) == 0)
    deliver(transfer, after.data());
}

}  // namespace

Queue& Queues::create() {
  auto queue = std::make_shared<Queue>(resources_, clock_, fail_);
  const std::lock_guard lock(mutex_);
  return *queues_.emplace_back(std::move(queue));
}

void Queues::destroy(Queue& queue) {
  wait(queue);
  std::shared_ptr<Queue> last_owner;
  const std::lock_guard lock(mutex_);
  const auto place = std::ranges::find(queues_, &queue, &std::shared_ptr<Queue>::get);
  last_owner = std::move(*place);
  queues_.erase(place);
}

std::vector<std::shared_ptr<Queue>> Queues::all() {
  const std::lock_guard lock(mutex_);
  return queues_;
}

bool Queues::source_is_ready(const Transfer& upload) {
  // Earlier work may write pinned memory without our knowing.
  return !resources_.is_pinned(upload.host) && pending_copies_.is_free(upload);
}

void Queues::copy(Queue& queue, const Transfer& transfer, const Site* site, bool capture) {
  Lane& lane = queue.lane();
  const bool small = transfer.device.bytes <= largest_quick_upload;
  if (resources_.is_pinned(transfer.host)) {
    queue.submit(Queue::Pace::quick, [&lane, transfer, site] { lane.start_copy(transfer, site); });
  } else if (transfer.direction == Direction::to_device && (small || capture) &&
             pending_copies_.is_free(transfer)) {
    // Descriptors and firstprivate variables come this way, and may change as soon as we return.
    queue.submit(small ? Queue::Pace::quick : Queue::Pace::slow,
                 [&lane, extent = transfer.device, site, bytes = host_bytes(transfer)]() mutable {
                   lane.start_copy({Direction::to_device, extent, bytes.data()}, site);
                 });
  } else {
    copy_later(queue, transfer, site);
  }
}

void Queues::copy_later(Queue& queue, const Transfer& transfer, const Site* site) {
  const bool to_stack = transfer.direction == Direction::to_host && is_on_own_stack(transfer.host);
  std::vector<std::byte> before;
  if (to_stack && transfer.device.bytes <= largest_quick_upload &&
      pending_copies_.is_free(transfer))
    before = host_bytes(transfer);

  const PendingCopies::Ticket ticket = pending_copies_.add(transfer);
  queue.submit(Queue::Pace::slow, [this, &lane = queue.lane(), transfer, site, ticket, to_stack,
                                   before = std::move(before)] {
    pending_copies_.wait_for_turn(transfer, ticket);
    const bool is_wanted = !(to_stack && stacks_abandoned_);
    if (is_wanted && before.empty()) lane.start_copy(transfer, site);
    if (is_wanted && !before.empty()) download_local_variable(lane, transfer, site, before);
    pending_copies_.remove(ticket);
  });
}

void Queues::call_back(Queue& queue, void (*function)(void*), void* data) {
  queue.submit(Queue::Pace::quick, [this, function, data] {
    const std::lock_guard lock(callback_mutex_);
    function(data);
  });
}

void Queues::note_launch(Queue& queue, MemoryPool::Block& block) const {
  block.users |= bit_of(queue);
  block.last_use = clock_ + 1;
}

void Queues::wait_for_writers(DeviceAddress address) {
  const std::vector<std::shared_ptr<Queue>> queues = all();
  if (queues.empty()) return;
  const MemoryPool::Block block = resources_.pool.find(address).value_or(MemoryPool::Block{});
  for (const std::shared_ptr<Queue>& queue : queues)
    if (queue->is_shared() ||
        ((block.users & bit_of(*queue)) != 0 && queue->may_be_running(0, block.last_use)))
      queue->wait();
}

void Queues::wait(Queue& queue) {
  queue.wait();
  queue.trim_scratch();
  if (any_retired_) recycle_unused();
}

DeviceAddress Queues::allocate(std::size_t bytes) {
  if (any_retired_ && bytes_since_reclaim_ + bytes >= reclaim_interval) reclaim();
  try {
    return resources_.pool.allocate(bytes, clock_);
  } catch (const DriverError& error) {
    if (error.cause() != DriverError::Cause::out_of_memory) throw;
    for (const std::shared_ptr<Queue>& queue : all()) wait(*queue);
    return resources_.pool.allocate(bytes, clock_);
  }
}

bool Queues::release(DeviceAddress address) {
  const std::optional<MemoryPool::Block> block = resources_.pool.retire(address);
  if (!block) return false;
  const RetiredBlock retired{*block, clock_};
  if (retired.retired == block->stamp || !keep_if_in_use(retired)) resources_.pool.recycle(*block);
  return true;
}

bool Queues::keep_if_in_use(const RetiredBlock& retired) {
  const std::lock_guard lock(mutex_);
  if (!may_be_in_use(retired)) return false;
  retired_.push_back(retired);
  any_retired_ = true;
  bytes_since_reclaim_ += std::max(retired.block.capacity, least_block_weight);
  return true;
}

bool Queues::may_be_in_use(const RetiredBlock& retired) const {
  return std::ranges::any_of(queues_, [&](const std::shared_ptr<Queue>& queue) {
    return queue->may_be_running(retired.block.stamp, retired.retired);
  });
}

void Queues::reclaim() {
  bytes_since_reclaim_ = 0;
  for (const std::shared_ptr<Queue>& queue : all()) queue->poll();
  recycle_unused();
}

void Queues::recycle_unused() {
  std::vector<MemoryPool::Block> unused;
  {
    const std::lock_guard lock(mutex_);
    std::erase_if(retired_, [&](const RetiredBlock& retired) {
      if (may_be_in_use(retired)) return false;
      unused.push_back(retired.block);
      return true;
    });
    any_retired_ = !retired_.empty();
  }
  for (const MemoryPool::Block& block : unused) resources_.pool.recycle(block);
}

}  // namespace gangway::runtime
