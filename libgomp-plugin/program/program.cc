// SPDX-License-Identifier: GPL-3.0-or-later WITH GCC-exception-3.1
#include "libgomp-plugin/program/program.h"

#include <span>

namespace gangway::runtime {

void Region::read() {
  const std::lock_guard lock(reading_);
  if (is_read_) return;
  description_ = program_.reader_.region(index_);
  plan_ = PreparedPlan(description_.plan);
  site_ = &Site::at(description_.file, description_.line);
  plan_waits_ = has_step(description_.plan, image::PlanOp::load);
  environment_.resize(static_cast<unsigned>(image::EnvironmentWord::variables));
  environment_[static_cast<unsigned>(image::EnvironmentWord::data)] = program_.data_.address();
  for (const std::uint32_t index : description_.variables)
    environment_.push_back(program_.data_.variable(index).address);
  for (const image::Kernel& kernel : description_.kernels)
    kernels_.emplace_back(program_.resources_, kernel, *site_, environment_);
  is_read_ = true;
}

const image::Region& Region::description() {
  if (!is_read_) read();
  return description_;
}

const Site& Region::site() {
  description();
  return *site_;
}

const PreparedPlan& Region::plan() {
  description();
  return plan_;
}

unsigned Region::device_ordinal() const { return program_.resources_.ordinal; }

bool Region::plan_waits() {
  description();
  return plan_waits_;
}

Program::Program(Resources& resources, const image::Registration& registration,
                 VariableHomes& homes)
    : resources_(resources),
      reader_({registration.image, registration.image_bytes}),
      data_(resources, reader_.data(), registration.host_addresses, homes) {
  for (const std::uint32_t index : std::span(registration.regions, registration.region_count))
    table_.push_back({as_address(&regions_.emplace_back(*this, index)), 1});
  for (const std::uint32_t index : std::span(registration.variables, registration.variable_count))
    table_.push_back(data_.variable(index));
}

}  // namespace gangway::runtime
