// SPDX-License-Identifier: GPL-3.0-or-later WITH GCC-exception-3.1
#include "libgomp-plugin/program/launch-facts.h"

#include <algorithm>
#include <utility>

#include "libgomp-plugin/support/messages.h"

namespace gangway::runtime {
namespace {

// Those of the widest access, and of the narrowest that joins two elements.
constexpr Word best_alignment = 16;
constexpr Word least_useful_alignment = 8;

}  // namespace

LaunchFacts::LaunchFacts(std::span<const image::Tunable> tunables) {
  for (const image::Tunable& tunable : tunables) {
    if (tunable.kind == image::Tunable::Kind::pointer)
      pointers_.push_back({tunable.parameter, best_alignment, pointers_.size() + 1});
    else if (tunable.kind == image::Tunable::Kind::integer)
      integers_.push_back(
          {tunable.parameter, tunable.bits < 64 ? (Word{1} << tunable.bits) - 1 : ~Word{0}});
  }
}

bool LaunchFacts::observe(const Launch& launch) {
  const bool integers_changed = observe_integers(launch);
  const bool pointers_changed = observe_pointers(launch);
  return std::exchange(is_first_, false) || integers_changed || pointers_changed;
}

bool LaunchFacts::observe_integers(const Launch& launch) {
  const auto value_of = [&](const Integer& integer) {
    return launch.parameters[integer.parameter] & integer.mask;
  };
  if (is_first_)
    for (Integer& integer : integers_) integer.value = value_of(integer);
  const auto has_changed = [&](const Integer& integer) {
    return value_of(integer) != integer.value;
  };
  return std::erase_if(integers_, has_changed) != 0;
}

bool LaunchFacts::observe_pointers(const Launch& launch) {
  bool changed = false;
  bool moved = is_first_;
  for (Pointer& pointer : pointers_) {
    while ((launch.parameters[pointer.parameter] & (pointer.alignment - 1)) != 0) {
      changed |= pointer.alignment >= least_useful_alignment;
      pointer.alignment /= 2;
    }
    const DeviceAddress origin = launch.origins[pointer.parameter];
    moved |= std::exchange(pointer.origin, origin) != origin;
  }
  return (moved && regroup()) || changed;
}

bool LaunchFacts::regroup() {
  bool changed = false;
  for (Pointer& pointer : pointers_) {
    if (pointer.origin == 0) changed |= std::exchange(pointer.group, 0) != 0;
    if (pointer.group == 0) continue;
    for (const Pointer& earlier : std::span(pointers_.data(), &pointer)) {
      if (earlier.origin != pointer.origin || earlier.group == 0 || earlier.group == pointer.group)
        continue;
      const std::size_t kept = std::min(earlier.group, pointer.group);
      const std::size_t merged = std::max(earlier.group, pointer.group);
      for (Pointer& member : pointers_)
        if (member.group == merged) member.group = kept;
      changed = true;
    }
  }
  return changed;
}

std::vector<std::string> LaunchFacts::words() const {
  std::vector<std::string> words;
  for (const Integer& integer : integers_)
    words.push_back(concat(integer.parameter, "=value:", integer.value));
  for (const Pointer& pointer : pointers_) {
    if (pointer.alignment >= least_useful_alignment)
      words.push_back(concat(pointer.parameter, "=align:", pointer.alignment));
    if (pointer.group != 0)
      words.push_back(concat(pointer.parameter, "=allocation:", pointer.group));
  }
  return words;
}

}  // namespace gangway::runtime
