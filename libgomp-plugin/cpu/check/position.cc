// SPDX-License-Identifier: GPL-3.0-or-later WITH GCC-exception-3.1
#include "libgomp-plugin/cpu/check/position.h"

#include <algorithm>

#include "libgomp-plugin/support/messages.h"

namespace gangway::runtime::cpu {

std::string describe_position(const Extent& access, std::span<const NamedExtent> objects) {
  const auto distance = [&](const NamedExtent& each) {
    const DeviceAddress last = each.extent.end() - 1;
    return std::max(access.address, each.extent.address) - std::min(access.address, last);
  };
  const auto& [object, name] = *std::ranges::min_element(objects, {}, distance);
  if (object.contains(access))
    return concat("is at offset ", access.address - object.address, " in ", name);
  if (access.address < object.address)
    return concat("is ", object.address - access.address, " bytes before ", name);
  if (access.address <= object.end()) return "runs past the end of " + name;
  return concat("is ", access.address - object.end(), " bytes past the end of ", name);
}

}  // namespace gangway::runtime::cpu
