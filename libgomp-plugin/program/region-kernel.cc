// SPDX-License-Identifier: GPL-3.0-or-later WITH GCC-exception-3.1
#include "libgomp-plugin/program/region-kernel.h"

#include <algorithm>

#include "libgomp-plugin/support/messages.h"
#include "libgomp-plugin/support/threads.h"

namespace gangway::runtime {
namespace {

constexpr std::chrono::milliseconds time_before_variant{5};
// The first launches also pay for loading, and for other processes' turns on the device.
constexpr unsigned launches_before_variant = 3;
constexpr std::chrono::milliseconds time_of_few_launches{200};
// This much is charged for each launch, so that kernels which are never waited for count too.
constexpr std::chrono::microseconds time_of_launch{10};
constexpr unsigned most_variants_made = 4;
// A kernel that fills the device is likely to earn its variant, so a spare CPU begins at once.  The
// second try is for the facts that are left after the second launch.
constexpr unsigned most_early_variants = 2;

std::optional<std::size_t> direction_parameter(const image::Kernel& kernel) {
  // A CPU prefetches only forward, so its device turns only where the order is meant to vary.
  if (settings().device == DeviceChoice::cpu && !settings().cpu_seed) return std::nullopt;
  const auto found =
      std::ranges::find(kernel.tunables, image::Tunable::Kind::direction, &image::Tunable::kind);
  if (found == kernel.tunables.end()) return std::nullopt;
  return found->parameter;
}

}  // namespace

RegionKernel::RegionKernel(Resources& resources, const image::Kernel& description, const Site& site,
                           std::span<const DeviceAddress> environment)
    : resources_(resources),
      description_(description),
      site_(site),
      environment_(environment),
      has_variants_(!description.ir.empty() && resources.specialiser.enabled()),
      direction_(direction_parameter(description)),
      facts_(description.tunables) {}

Kernel& RegionKernel::load(const MachineCode& code) {
  Module& module = *modules_.emplace_back(resources_.device->load(code.bytes));
  const std::size_t stack = settings().stack_bytes;
  if (description_.stack_bytes != 0)
    resources_.device->reserve_stack(stack != 0 ? stack : description_.stack_bytes);
  if (code.environment_words != 0) {
    Stream& stream = *resources_.setup_stream;
    std::vector<DeviceAddress> words(environment_.begin(), environment_.end());
    words[static_cast<unsigned>(image::EnvironmentWord::services)] =
        resources_.services.prepare(description_.ptx, stream);
    stream.copy_to_device(module.variable(image::environment_symbol), words.data(),
                          std::min(words.size(), code.environment_words) * sizeof words[0]);
    stream.synchronize();
  }
  return module.kernel(description_.name);
}

Kernel& RegionKernel::load_general() {
  if (general_ != nullptr) return *general_;
  const std::string key = concat(resources_.properties.code_key, "\n", description_.ptx);
  std::optional<std::string> code = resources_.code_cache.find(key);
  if (settings().trace) say(concat(code ? "load " : "compile ", Site::name(&site_)));
  is_new_ = !code;
  if (!code) {
    code = resources_.device->compile(description_.ptx);
    resources_.code_cache.store(key, *code);
  }
  general_ = &load({std::move(*code), image::environment_words(description_.ptx)});
  return *general_;
}

Kernel& RegionKernel::general() {
  if (Kernel* loaded = general_) return *loaded;
  const std::lock_guard lock(mutex_);
  return load_general();
}

void RegionKernel::load_variant(const MachineCode& code) {
  if (settings().trace) {
    std::string line = concat("variant ", Site::name(&site_));
    for (const std::string& fact : facts_.words()) line += " " + fact;
    say(line);
  }
  variant_ = &load(code);
}

Kernel& RegionKernel::choose(const Launch& launch) {
  if (!has_variants_) return general();
  const std::lock_guard lock(mutex_);
  if (facts_.observe(launch)) start_over(launch.geometry);
  if (order_ && order_->ready) {
    if (order_->result) load_variant(*order_->result);
    order_.reset();
    counts_time_ = false;
  }
  if (counts_time_) ++launches_;
  charge(time_of_launch);
  return variant_ != nullptr ? *variant_ : load_general();
}

bool RegionKernel::reverse(const Launch& launch) const {
  if (direction_) launch.parameters[*direction_] = 1;
  return direction_.has_value();
}

void RegionKernel::start_over(const Geometry& geometry) {
  variant_ = nullptr;
  order_.reset();
  time_used_ = {};
  launches_ = 0;
  counts_time_ = false;
  const Recipe wanted = recipe();
  if (wanted.facts.empty()) return;
  if (const auto code = resources_.specialiser.find_in_cache(wanted)) return load_variant(*code);
  if (variants_made_ == most_variants_made) return;
  if (settings().specialise == Specialise::always) {
    ++variants_made_;
    load_variant(resources_.specialiser.make(wanted));
    return;
  }
  counts_time_ = true;
  if (variants_made_ >= most_early_variants || !has_spare_cpu() ||
      geometry.gangs() < resources_.properties.multiprocessors)
    return;
  order_variant();
  // A run that has to compile anyway finishes the job, so that it and the next are fast throughout.
  load_general();
  if (is_new_ && !settings().cache_folder.empty()) resources_.specialiser.wait_for(*order_);
}

void RegionKernel::order_variant() {
  ++variants_made_;
  order_ = resources_.specialiser.make_in_background(recipe());
}

void RegionKernel::add_time(std::chrono::nanoseconds time) {
  const std::lock_guard lock(mutex_);
  charge(time);
}

void RegionKernel::charge(std::chrono::nanoseconds time) {
  if (!counts_time_ || (time_used_ += time) < time_before_variant) return;
  if (launches_ < launches_before_variant && time_used_ < time_of_few_launches) return;
  counts_time_ = false;
  if (!order_) order_variant();
  order_->earned = true;
}

}  // namespace gangway::runtime
