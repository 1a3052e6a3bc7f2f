// SPDX-License-Identifier: GPL-3.0-or-later WITH GCC-exception-3.1
// The copies of pageable memory that wait in some queue.
//
// With stock GCC such a copy is over when its directive returns, and programs count on that without
// knowing.  So copies of the same host memory keep their order here too, whatever their queues.
#pragma once

#include <atomic>
#include <condition_variable>
#include <cstdint>
#include <limits>
#include <map>
#include <mutex>

#include "libgomp-plugin/resources/transfer.h"

namespace gangway::runtime {

class PendingCopies {
 public:
  using Ticket = std::uint64_t;
  static constexpr Ticket now = std::numeric_limits<Ticket>::max();

  // Those of all devices.  It is never destroyed, since queues may outlive the exit handlers.
  static PendingCopies& instance();

  Ticket add(const Transfer& transfer);
  void remove(Ticket ticket);

  [[nodiscard]] bool empty() const { return empty_; }
  // Whether the transfer could be done now, and give what it would give after all pending ones.
  bool is_free(const Transfer& transfer);
  // Waits for the conflicting copies that were added before `ticket`.
  void wait_for_turn(const Transfer& transfer, Ticket ticket = now);

 private:
  [[nodiscard]] bool conflicts(const Transfer& transfer, Ticket before) const;

  std::mutex mutex_;
  std::condition_variable removed_;
  std::map<Ticket, Transfer> pending_;
  Ticket next_ = 0;
  std::atomic<bool> empty_ = true;
};

}  // namespace gangway::runtime
