// SPDX-License-Identifier: GPL-3.0-or-later WITH GCC-exception-3.1
// The evaluation of launch plans.
#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <vector>

#include "libgomp-plugin/driver.h"
#include "nvptx-target/image/image.h"

namespace gangway::runtime {

using Word = std::uint64_t;

// What the plan of a plain loop asks of the host; image::PlanOp describes each step.
class HostSteps {
 public:
  virtual ~HostSteps() = default;
  virtual Word host_load(const Extent& from) = 0;
  virtual bool accept(std::int64_t nanoseconds) = 0;
  virtual void upload(const Extent& to, Word host, DeviceAddress original) = 0;
  virtual void download(const Extent& from, Word host, DeviceAddress original) = 0;
};

// What libgomp passes for one execution of a region.  A value's origin is the address of the
// allocation that all accesses through it stay in, or 0 if that isn't known.
struct Arguments {
  std::vector<Word> slots;
  std::vector<DeviceAddress> origins;
  std::array<Word, 3> requested{};  // gangs, workers and vector length, or 0
  HostSteps* host = nullptr;        // for a plain loop
};

struct Launch {
  std::size_t kernel = 0;
  Geometry geometry;
  std::span<Word> parameters;
  std::span<const DeviceAddress> origins;
  bool is_last = false;  // the plan does nothing after it
};

// What a plan asks of the device; image::PlanOp describes each step.
class PlanTarget {
 public:
  virtual ~PlanTarget() = default;
  virtual const DeviceProperties& properties() = 0;
  virtual Word default_size(unsigned axis) = 0;
  virtual void adjusted(unsigned axis, Word asked, Word given) = 0;
  virtual Word load(const Extent& from) = 0;
  virtual DeviceAddress scratch(std::size_t area, std::size_t bytes) = 0;
  virtual DeviceAddress counter() = 0;
  virtual void launch(const Launch& launch) = 0;
};

// This is only there to be used again, so that a launch allocates nothing.
struct PlanRegisters {
  std::vector<Word> values;
  std::vector<DeviceAddress> origins;
  std::vector<Word> parameters;  // of a launch, and then their origins
};

bool has_step(const image::Plan& plan, image::PlanOp op);

// A plan as it is quickest to evaluate: its constants are already in their registers, and its slots
// are read from further registers that follow those.
class PreparedPlan {
 public:
  PreparedPlan() = default;
  explicit PreparedPlan(const image::Plan& plan);

  // `target` may be null for a plain loop that will not be accepted.
  void evaluate(const Arguments& arguments, PlanTarget* target, PlanRegisters& registers) const;

 private:
  struct Step {
    image::PlanOp op = image::PlanOp::finish;
    std::uint32_t result = 0;
    std::array<std::uint32_t, 3> first{};  // of the operands, or 0 for those that it lacks
    Word immediate = 0;
    std::vector<std::uint32_t> operands;
  };

  std::vector<Word> initial_values_;
  Word slots_ = 0;
  std::vector<Step> steps_;  // the last is a `finish`
};

}  // namespace gangway::runtime
