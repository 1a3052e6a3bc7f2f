// SPDX-License-Identifier: GPL-3.0-or-later WITH GCC-exception-3.1
// Synchronous regions that are still running, because the compiler has shown that their thread
// cannot tell.  The runtime's part is that no copy, free or queue overtakes them.
#pragma once

#include <atomic>

#include "libgomp-plugin/lane/lane.h"

namespace gangway::runtime {

// One for each device.  Only a thread that has the device to itself starts a chain, since the
// copies and frees of any other would have to wait for it.
class Chain {
 public:
  void add_thread() { ++threads_; }
  [[nodiscard]] bool is_allowed() const { return threads_ == 1; }
  [[nodiscard]] bool is_open() const { return lane_ != nullptr; }
  void open(Lane& lane) { lane_ = &lane; }

  // For the thread whose lane this is.
  void end(Lane& lane) {
    if (lane_ != &lane) return;
    lane.wait();
    lane.trim_scratch();
    lane_ = nullptr;
  }
  void note_completed(const Lane& lane) {
    if (lane_ == &lane) lane_ = nullptr;
  }
  // For any thread.
  void wait() const {
    if (Lane* lane = lane_) lane->stream().synchronize();
  }

 private:
  std::atomic<unsigned> threads_ = 0;
  std::atomic<Lane*> lane_ = nullptr;
};

}  // namespace gangway::runtime
