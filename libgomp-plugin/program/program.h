// SPDX-License-Identifier: GPL-3.0-or-later WITH GCC-exception-3.1
// An image on a device.
#pragma once

#include <atomic>
#include <deque>
#include <memory>
#include <mutex>
#include <vector>

#include "libgomp-plugin/program/region-kernel.h"
#include "libgomp-plugin/program/static-data.h"
#include "libgomp-plugin/resources/resources.h"
#include "libgomp-plugin/support/site.h"
#include "nvptx-target/image/image.h"
#include "nvptx-target/image/registration.h"

namespace gangway::runtime {

class Program;

// libgomp holds a region's address as that of its function on the device.  A region is read from
// the image only when it is first needed.
class Region {
 public:
  Region(Program& program, std::size_t index) : program_(program), index_(index) {}

  const image::Region& description();
  const Site& site();
  const PreparedPlan& plan();
  [[nodiscard]] const Program& program() const { return program_; }
  [[nodiscard]] unsigned device_ordinal() const;
  // Whether the plan reads device memory, and so may have to wait for earlier work.
  bool plan_waits();

  RegionKernel& kernel(std::size_t index) { return kernels_.at(index); }

  std::atomic<bool> has_run = false;
  std::atomic<bool> is_brief = false;  // as its last task was
  std::atomic<bool> warned_of_size = false;
  // Whether GOMP_OFFLOAD_can_run always means that a launch or a free comes next.
  std::atomic<bool> announces_launches = true;

 private:
  void read();

  Program& program_;
  const std::size_t index_;
  std::mutex reading_;
  std::atomic<bool> is_read_ = false;
  image::Region description_;
  PreparedPlan plan_;
  const Site* site_ = nullptr;
  bool plan_waits_ = false;
  std::vector<DeviceAddress> environment_;
  std::deque<RegionKernel> kernels_;
};

class Program {
 public:
  // Sets up the image's variables.
  Program(Resources& resources, const image::Registration& registration, VariableHomes& homes);

  // In the order of the host table: for each function its Region, then each variable.
  [[nodiscard]] const std::vector<Extent>& table() const { return table_; }

  std::size_t initializer_steps = 0;  // how many the device has repeated

 private:
  friend Region;

  Resources& resources_;
  image::Reader reader_;
  const StaticData data_;
  std::deque<Region> regions_;
  std::vector<Extent> table_;
};

}  // namespace gangway::runtime
