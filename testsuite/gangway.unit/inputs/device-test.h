// SPDX-License-Identifier: GPL-3.0-or-later
// For tests that use a device through the driver interface.
#pragma once

#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <iterator>
#include <vector>

#include "libgomp-plugin/driver.h"
#include "testsuite/lib/check.h"

namespace gangway::runtime {

inline std::unique_ptr<Module> load_ptx(Device& device, std::string_view ptx) {
  return device.load(device.compile(ptx));
}

// Each argument takes eight bytes.
template <class... Arguments>
void launch(Stream& stream, Kernel& kernel, const Geometry& geometry, Arguments... arguments) {
  const std::array<std::uint64_t, sizeof...(Arguments)> words{
      static_cast<std::uint64_t>(arguments)...};
  stream.launch(kernel, geometry, std::as_bytes(std::span(words)));
}

}  // namespace gangway::runtime
