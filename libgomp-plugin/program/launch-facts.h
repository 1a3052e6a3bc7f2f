// SPDX-License-Identifier: GPL-3.0-or-later WITH GCC-exception-3.1
// What has been true of a kernel's parameters in every launch so far.  Facts only get weaker, so
// they soon settle.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "libgomp-plugin/program/plan.h"

namespace gangway::runtime {

class LaunchFacts {
 public:
  explicit LaunchFacts(std::span<const image::Tunable> tunables);

  // Makes the facts true of this launch too, and says whether that changed them.
  bool observe(const Launch& launch);
  // As nvptx-target/specialise.h reads them.
  [[nodiscard]] std::vector<std::string> words() const;

 private:
  struct Integer {
    std::uint32_t parameter = 0;
    Word mask = 0;
    Word value = 0;
  };
  struct Pointer {
    std::uint32_t parameter = 0;
    Word alignment = 0;
    // Pointers of different groups have never been in one allocation.  0 is for one that may be
    // anywhere.
    std::size_t group = 0;
    DeviceAddress origin = 0;  // in the last launch
  };

  bool observe_integers(const Launch& launch);
  bool observe_pointers(const Launch& launch);
  bool regroup();

  bool is_first_ = true;
  std::vector<Integer> integers_;  // those that have never changed
  std::vector<Pointer> pointers_;
};

}  // namespace gangway::runtime
