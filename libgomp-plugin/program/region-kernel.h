// SPDX-License-Identifier: GPL-3.0-or-later WITH GCC-exception-3.1
// One of a region's kernels on a device: its general code, and variants for the facts of its
// launches.  Each is loaded only when it is first needed.
#pragma once

#include <atomic>
#include <chrono>
#include <memory>
#include <mutex>
#include <vector>

#include "libgomp-plugin/program/launch-facts.h"
#include "libgomp-plugin/resources/resources.h"
#include "libgomp-plugin/support/site.h"

namespace gangway::runtime {

class RegionKernel {
 public:
  RegionKernel(Resources& resources, const image::Kernel& description, const Site& site,
               std::span<const DeviceAddress> environment);

  // The best code that is right for this launch.
  Kernel& choose(const Launch& launch);

  // Has the launch's blocks work from the far end, and says whether they can.
  [[nodiscard]] bool reverse(const Launch& launch) const;

  // A variant is earned once the kernel has used about the time that making it takes.
  [[nodiscard]] bool counts_time() const { return counts_time_; }
  void add_time(std::chrono::nanoseconds time);

 private:
  Kernel& load(const MachineCode& code);
  Kernel& general();
  Kernel& load_general();
  void load_variant(const MachineCode& code);
  void start_over(const Geometry& geometry);
  void order_variant();
  void charge(std::chrono::nanoseconds time);
  [[nodiscard]] Recipe recipe() const { return {description_.ir, facts_.words()}; }

  Resources& resources_;
  const image::Kernel& description_;
  const Site& site_;
  const std::span<const DeviceAddress> environment_;  // all but the address of the services
  const bool has_variants_;
  const std::optional<std::size_t> direction_;  // the parameter that reverses it
  std::atomic<Kernel*> general_ = nullptr;
  std::atomic<bool> counts_time_ = false;

  std::mutex mutex_;
  std::vector<std::unique_ptr<Module>> modules_;  // earlier variants may still be running
  bool is_new_ = false;                           // its general code was not in the cache
  LaunchFacts facts_;
  // These four are for the present facts.
  Kernel* variant_ = nullptr;
  std::shared_ptr<Specialiser::Order> order_;
  std::chrono::nanoseconds time_used_{};
  unsigned launches_ = 0;
  unsigned variants_made_ = 0;
};

}  // namespace gangway::runtime
