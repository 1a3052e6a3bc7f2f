// SPDX-License-Identifier: GPL-3.0-or-later WITH GCC-exception-3.1
// A region that follows the pointers of a structure can be chained only if they lead to device
// memory.  So the structure is fetched and looked at, once for each chain.
#pragma once

#include <span>
#include <vector>

#include "libgomp-plugin/lane/lane.h"

namespace gangway::runtime {

class FollowedPointers {
 public:
  // Whether each that the region follows is null or points into the pool.  May wait for the lane.
  bool stay_on_device(Lane& lane, Region& region, std::span<const Word> slots);
  // Device memory may have changed.
  void forget() { checked_.clear(); }

 private:
  bool can_afford_a_look();
  Extent look_around(DeviceAddress field, Lane& lane, const Site& site);

  std::vector<DeviceAddress> checked_;  // the addresses of the fields that passed, sorted
  // A program whose looks don't pay gets few.
  int credit_ = 0;
  unsigned refusals_ = 0;
};

}  // namespace gangway::runtime
