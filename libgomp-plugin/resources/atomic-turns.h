// SPDX-License-Identifier: GPL-3.0-or-later WITH GCC-exception-3.1
// Keeps the regions of different images that have image::Region::has_local_atomics from running at
// one time on a device.
#pragma once

#include <functional>
#include <map>
#include <memory>
#include <mutex>

#include "libgomp-plugin/driver.h"

namespace gangway::runtime {

class AtomicTurns {
 public:
  explicit AtomicTurns(Device& device) : device_(device) {}

  // Waits for such kernels of other images, and then has `launch` put one into `stream`.
  void take(const void* image, Stream& stream, const std::function<void()>& launch) {
    const std::lock_guard lock(mutex_);
    if (image != image_)
      for (const auto& [other, end] : ends_) end->synchronize();
    image_ = image;
    launch();
    if (!ends_.contains(&stream)) ends_.emplace(&stream, device_.create_event(false));
    stream.record(*ends_[&stream]);
  }

 private:
  Device& device_;
  std::mutex mutex_;
  const void* image_ = nullptr;
  std::map<const Stream*, std::unique_ptr<Event>> ends_;  // of the last such kernel in each
};

}  // namespace gangway::runtime
