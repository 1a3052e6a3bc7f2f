// SPDX-License-Identifier: GPL-3.0-or-later WITH GCC-exception-3.1
// The runtime's half of what device code can ask for: output, failure, a heap, its device number.
#pragma once

#include <atomic>
#include <mutex>
#include <optional>
#include <string_view>

#include "libgomp-plugin/resources/device-log.h"
#include "libgomp-plugin/resources/memory-pool.h"

namespace gangway::runtime {

class Services {
 public:
  Services(Device& device, MemoryPool& pool, unsigned device_number, unsigned device_count)
      : device_(device), pool_(pool), device_number_(device_number), device_count_(device_count) {}

  // Sets up the services that this module uses, and gives the address of the block.
  DeviceAddress prepare(std::string_view ptx, Stream& stream);
  // Null as long as no module has used it.
  [[nodiscard]] DeviceLog* log() const { return ready_log_; }

 private:
  void create_heap(Stream& stream);
  template <class Value>
  void set_field(Stream& stream, std::size_t offset, const Value& value);

  Device& device_;
  MemoryPool& pool_;
  const unsigned device_number_;
  const unsigned device_count_;
  std::mutex mutex_;
  std::optional<DeviceBuffer> block_;
  std::optional<DeviceBuffer> heap_;
  std::optional<DeviceLog> log_;
  std::atomic<DeviceLog*> ready_log_ = nullptr;
};

}  // namespace gangway::runtime
