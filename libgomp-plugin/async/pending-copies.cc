// SPDX-License-Identifier: GPL-3.0-or-later WITH GCC-exception-3.1
#include "libgomp-plugin/async/pending-copies.h"

#include <algorithm>

namespace gangway::runtime {

PendingCopies& PendingCopies::instance() {
  static PendingCopies& copies = *new PendingCopies;
  return copies;
}

PendingCopies::Ticket PendingCopies::add(const Transfer& transfer) {
  const std::lock_guard lock(mutex_);
  pending_.emplace_hint(pending_.end(), next_, transfer);
  empty_ = false;
  return next_++;
}

void PendingCopies::remove(Ticket ticket) {
  const std::lock_guard lock(mutex_);
  pending_.erase(ticket);
  empty_ = pending_.empty();
  removed_.notify_all();
}

bool PendingCopies::conflicts(const Transfer& transfer, Ticket before) const {
  return std::any_of(pending_.begin(), pending_.lower_bound(before), [&](const auto& entry) {
    const Transfer& other = entry.second;
    return (transfer.direction == Direction::to_host || other.direction == Direction::to_host) &&
           other.host_extent().overlaps(transfer.host_extent());
  });
}

bool PendingCopies::is_free(const Transfer& transfer) {
  if (empty_) return true;
  const std::lock_guard lock(mutex_);
  return !conflicts(transfer, now);
}

void PendingCopies::wait_for_turn(const Transfer& transfer, Ticket ticket) {
  if (empty_) return;
  std::unique_lock lock(mutex_);
  ticket = std::min(ticket, next_);
  removed_.wait(lock, [&] { return !conflicts(transfer, ticket); });
}

}  // namespace gangway::runtime
