// SPDX-License-Identifier: GPL-3.0-or-later WITH GCC-exception-3.1
#include "libgomp-plugin/program.h"

#include <algorithm>
#include <array>
#include <cstring>
#include <span>

#include "libgomp-plugin/messages.h"

namespace gangway::runtime {

const image::Region& Region::description() {
  if (loaded_) return description_;
  std::call_once(read_, [this] {
    description_ = program_.reader_.region(index_);
    site_ = &Site::at(description_.file, description_.line);
    plan_waits_ =
        std::ranges::count(description_.plan.steps, image::PlanOp::load, &image::PlanStep::op) != 0;
  });
  return description_;
}

const Site& Region::site() {
  description();
  return *site_;
}

unsigned Region::device_ordinal() const { return program_.resources_.ordinal; }

bool Region::plan_waits() {
  description();
  return plan_waits_;
}

Kernel& Region::load_kernel(const image::Kernel& kernel, Stream& stream) {
  Resources& resources = program_.resources_;
  const std::string key = concat(resources.properties.code_key, "\n", kernel.ptx);
  std::optional<std::string> code = resources.code_cache.find(key);
  if (settings().trace) say(concat(code ? "load " : "compile ", Site::name(site_)));
  if (!code) {
    code = resources.device->compile(kernel.ptx);
    resources.code_cache.store(key, *code);
  }
  Module& module = *modules_.emplace_back(resources.device->load(*code));
  const std::size_t stack = settings().stack_bytes;
  if (kernel.stack_bytes != 0)
    resources.device->reserve_stack(stack != 0 ? stack : kernel.stack_bytes);
  if (kernel.uses_environment) {
    std::array<DeviceAddress, 2> words{};
    words[static_cast<unsigned>(image::EnvironmentWord::data)] = program_.data_address();
    words[static_cast<unsigned>(image::EnvironmentWord::services)] =
        resources.services.prepare(kernel.ptx, stream);
    stream.copy_to_device(module.variable(image::environment_symbol), words.data(), sizeof words);
    stream.synchronize();
  }
  return module.kernel(kernel.name);
}

void Region::load(Stream& stream) {
  if (loaded_) return;
  const std::lock_guard lock(loading_);
  if (loaded_) return;
  const unsigned capability = program_.resources_.properties.compute_capability;
  for (const image::Kernel& kernel : description().kernels)
    kernels_.push_back(kernel.min_capability <= capability ? &load_kernel(kernel, stream)
                                                           : nullptr);
  loaded_ = true;
}

Program::Program(Resources& resources, const image::Registration& registration, Stream& stream)
    : resources_(resources), reader_({registration.image, registration.image_bytes}) {
  for (const std::uint32_t index : std::span(registration.regions, registration.region_count))
    table_.push_back({as_address(&regions_.emplace_back(*this, index)), 1});

  image::DataSegment segment = reader_.data();
  if (segment.bytes != 0) load_data(segment, stream);
  for (const std::uint32_t index : std::span(registration.variables, registration.variable_count)) {
    const image::Variable& variable = segment.variables.at(index);
    table_.push_back({data_address() + variable.offset, variable.bytes});
  }
}

void Program::load_data(image::DataSegment& segment, Stream& stream) {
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
