// SPDX-License-Identifier: GPL-3.0-or-later WITH GCC-exception-3.1
#include "libgomp-plugin/resources/services.h"

#include <algorithm>
#include <cstddef>

#include "libgomp-plugin/support/libgomp.h"
#include "libgomp-plugin/support/settings.h"
#include "nvptx-target/image/services-block.h"

namespace gangway::runtime {

// Kernels may be using the block's other fields.
template <class Value>
void Services::set_field(Stream& stream, std::size_t offset, const Value& value) {
  stream.copy_to_device(block_->address() + offset, &value, sizeof value);
  stream.synchronize();
}

DeviceAddress Services::prepare(std::string_view ptx, Stream& stream) {
  const auto uses = [ptx](const char* marker) { return ptx.find(marker) != ptx.npos; };
  const std::lock_guard lock(mutex_);
  if (!block_) {
    block_.emplace(pool_, sizeof(GangwayServices));
    GangwayServices initial{};
    initial.device_number = static_cast<std::int32_t>(device_number_);
    initial.device_count = static_cast<std::int32_t>(device_count_);
    initial.cancellation = libgomp::omp_get_cancellation();
    set_field(stream, 0, initial);
  }
  if (!log_ && uses(GANGWAY_LOG_MARKER)) {
    ready_log_ = &log_.emplace(device_);
    set_field(stream, offsetof(GangwayServices, log_address), log_->address());
  }
  if (!heap_ && uses(GANGWAY_HEAP_MARKER)) create_heap(stream);
  return block_->address();
}

void Services::create_heap(Stream& stream) {
  // Enough for a few kilobytes in each thread of a large GPU.
  constexpr std::size_t usual_bytes = std::size_t{2} << 30;
  // Its lists count in units of 16 bytes, in 32 bits.
  constexpr std::size_t most_bytes = std::size_t{63} << 30;
  const std::size_t wanted =
      settings().heap_bytes.value_or(std::min(usual_bytes, device_.free_memory() / 8));
  heap_.emplace(pool_, gangway_heap_list_bytes + std::min(wanted, most_bytes));
  stream.clear(heap_->address(), gangway_heap_list_bytes);
  GangwayHeap initial{};
  initial.address = heap_->address();
  initial.bytes = heap_->bytes();
  initial.used = gangway_heap_list_bytes / gangway_heap_unit;
  set_field(stream, offsetof(GangwayServices, heap), initial);
}

}  // namespace gangway::runtime
