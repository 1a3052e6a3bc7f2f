// SPDX-License-Identifier: GPL-3.0-or-later WITH GCC-exception-3.1
// The static storage of images on a device.
#pragma once

#include <map>
#include <memory>
#include <vector>

#include "libgomp-plugin/resources/resources.h"
#include "nvptx-target/image/image.h"

namespace gangway::runtime {

// Where a `declare` variable is.  The image that was loaded first holds it for all that define it.
struct VariableHome {
  std::shared_ptr<const DeviceBuffer> segment;
  Extent extent;
};
using VariableHomes =
    std::map<std::uintptr_t, std::weak_ptr<const VariableHome>>;  // by host address

class StaticData {
 public:
  StaticData(Resources& resources, image::DataSegment description,
             const std::uintptr_t* host_addresses, VariableHomes& homes);

  [[nodiscard]] DeviceAddress address() const { return segment_ ? segment_->address() : 0; }
  [[nodiscard]] Extent variable(std::size_t index) const { return variables_.at(index)->extent; }

 private:
  void relocate(image::DataSegment& description) const;

  std::shared_ptr<const DeviceBuffer> segment_;
  std::vector<std::shared_ptr<const VariableHome>> variables_;
};

}  // namespace gangway::runtime
