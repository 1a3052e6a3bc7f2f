// SPDX-License-Identifier: GPL-3.0-or-later WITH GCC-exception-3.1
#include "libgomp-plugin/program.h"

#include <algorithm>
#include <cstring>
#include <span>

namespace gangway::runtime {

void Region::read() {
  const std::lock_guard lock(reading_);
  if (is_read_) return;
  description_ = program_.reader_.region(index_);
  plan_ = PreparedPlan(description_.plan);
  site_ = &Site::at(description_.file, description_.line);
  plan_waits_ =
      std::ranges::count(description_.plan.steps, image::PlanOp::load, &image::PlanStep::op) != 0;
  for (const image::Kernel& kernel : description_.kernels)
    kernels_.emplace_back(program_.resources_, kernel, *site_, program_.data_address());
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

Program::Program(Resources& resources, const image::Registration& registration)
    : resources_(resources), reader_({registration.image, registration.image_bytes}) {
  for (const std::uint32_t index : std::span(registration.regions, registration.region_count))
    table_.push_back({as_address(&regions_.emplace_back(*this, index)), 1});

  image::DataSegment segment = reader_.data();
  if (segment.bytes != 0) load_data(segment);
  for (const std::uint32_t index : std::span(registration.variables, registration.variable_count)) {
    const image::Variable& variable = segment.variables.at(index);
    table_.push_back({data_address() + variable.offset, variable.bytes});
  }
}

void Program::load_data(image::DataSegment& segment) {
  Stream& stream = *resources_.setup_stream;
  const DeviceAddress base = data_.emplace(resources_.pool, segment.bytes).address();
  std::string& initial = segment.initial;
  for (const std::uint64_t offset : segment.relocations) {
    DeviceAddress word = 0;
    initial.resize(std::max(initial.size(), offset + sizeof word));
    std::memcpy(&word, &initial[offset], sizeof word);
    word += base;
    std::memcpy(&initial[offset], &word, sizeof word);
  }
  if (!initial.empty()) stream.copy_to_device(base, initial.data(), initial.size());
  if (initial.size() < segment.bytes)
    stream.clear(base + initial.size(), segment.bytes - initial.size());
  stream.synchronize();
}

}  // namespace gangway::runtime
