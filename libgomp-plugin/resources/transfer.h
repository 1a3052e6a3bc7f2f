// SPDX-License-Identifier: GPL-3.0-or-later WITH GCC-exception-3.1
// A copy between the host and a device.
#pragma once

#include <cstring>

#include "libgomp-plugin/driver.h"

namespace gangway::runtime {

enum class Direction { to_device, to_host };

struct Transfer {
  Direction direction = Direction::to_device;
  Extent device;
  std::byte* host = nullptr;  // only read, if the direction is to_device

  [[nodiscard]] Extent host_extent() const { return {as_address(host), device.bytes}; }
};

// The driver takes an upload up to this size without waiting for the stream.
inline constexpr std::size_t largest_quick_upload = std::size_t{64} << 10;

// Completes a download from `arrived`.  Regions copy constant arrays back implicitly, and those may
// be in read-only memory, so nothing is written if nothing would change.
inline void deliver(const Transfer& download, const std::byte* arrived) {
  if (std::memcmp(download.host, arrived, download.device.bytes) != 0)
    std::memcpy(download.host, arrived, download.device.bytes);
}

}  // namespace gangway::runtime
