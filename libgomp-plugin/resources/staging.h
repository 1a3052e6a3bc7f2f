// SPDX-License-Identifier: GPL-3.0-or-later WITH GCC-exception-3.1
// Copies of pageable memory.  The device can only reach pinned memory, and one thread fills that at
// a fraction of the link's speed, so several take turns at the pieces of a large copy.
#pragma once

#include <array>
#include <atomic>
#include <condition_variable>
#include <memory>
#include <mutex>
#include <vector>

#include "libgomp-plugin/driver.h"
#include "libgomp-plugin/resources/memory-pool.h"
#include "libgomp-plugin/resources/transfer.h"
#include "libgomp-plugin/support/threads.h"

namespace gangway::runtime {

class Staging {
 public:
  // Below this, waking other threads costs more than they save.
  static constexpr std::size_t smallest_shared_copy = std::size_t{512} << 10;

  explicit Staging(Device& device) : device_(device) {}

  // Returns once the copy is complete.  Several threads may copy at one time.
  void copy(Stream& stream, const Transfer& transfer);

 private:
  struct Job;
  // A thread works on one buffer while the device works on its other.
  struct Buffer {
    PinnedBuffer memory;
    std::unique_ptr<Event> copied;
  };
  using BufferPair = std::array<Buffer, 2>;

  BufferPair take_buffers();
  void share(Job& job);
  void take_part(Job& job);
  void help();

  Device& device_;
  std::mutex mutex_;
  std::condition_variable job_posted_;
  std::vector<Job*> jobs_;
  std::atomic<unsigned> jobs_posted_ = 0;
  std::vector<BufferPair> spare_buffers_;
  Helpers helpers_{"gangway-copy", mutex_, job_posted_};
};

}  // namespace gangway::runtime
