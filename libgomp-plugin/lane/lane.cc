// SPDX-License-Identifier: GPL-3.0-or-later WITH GCC-exception-3.1
#include "libgomp-plugin/lane/lane.h"

#include <algorithm>
#include <bit>

#include "libgomp-plugin/support/messages.h"

namespace gangway::runtime {
namespace {

constexpr std::size_t largest_kept_scratch = std::size_t{16} << 20;
constexpr std::size_t counter_count = 1024;
// Each holds two of the driver's events.
constexpr std::size_t most_unread_timings = 1024;

std::string device_name(const Resources& resources) {
  return concat(settings().device == DeviceChoice::cpu ? "cpu:" : "gpu:", resources.ordinal);
}

}  // namespace

Lane::Lane(Resources& resources)
    : resources_(resources),
      number_(++resources.lanes_created),
      stream_(resources.device->create_stream()) {}

template <class Work, class Report>
void Lane::timed(const Site* site, Work work, Report report) {
  if (profile_ == nullptr) return work();
  Timing timing{resources_.device->create_event(true),
                resources_.device->create_event(true),
                {site, resources_.ordinal, number_, Profile::Clock::now()},
                report()};
  stream_->record(*timing.start);
  work();
  stream_->record(*timing.end);
  const std::lock_guard lock(timings_mutex_);
  timings_.push_back(std::move(timing));
  if (timings_.size() == most_unread_timings) report_timings();
}

// The first piece of work is taken to start when it was queued, and the others are placed from it.
void Lane::report_timings() {
  using Milliseconds = std::chrono::duration<double, std::milli>;
  if (timings_.empty()) return;
  timings_.back().end->synchronize();
  const Timing& first = timings_.front();
  for (const Timing& timing : timings_) {
    Profile::Span span = timing.span;
    const Milliseconds delay(timing.start->milliseconds_since(*first.start));
    span.start = first.span.start + std::chrono::duration_cast<Profile::Clock::duration>(delay);
    span.length = Milliseconds(timing.end->milliseconds_since(*timing.start));
    timing.report(*profile_, span);
  }
  timings_.clear();
}

void Lane::trace(const Transfer& transfer, const Site* site) const {
  if (!settings().trace) return;
  say(concat(transfer.direction == Direction::to_device ? "upload " : "download ", Site::name(site),
             " device=", device_name(resources_), " bytes=", transfer.device.bytes));
}

void Lane::start_copy(const Transfer& transfer, const Site* site) {
  trace(transfer, site);
  const Extent& extent = transfer.device;
  const auto work = [&] {
    const bool upload = transfer.direction == Direction::to_device;
    const bool staged = !upload || extent.bytes >= Staging::smallest_shared_copy;
    if (staged && !resources_.properties.copies_directly && !resources_.is_pinned(transfer.host))
      resources_.staging.copy(*stream_, transfer);
    else if (upload)
      stream_->copy_to_device(extent.address, transfer.host, extent.bytes);
    else
      stream_->copy_to_host(transfer.host, extent.address, extent.bytes);
  };
  timed(site, work, [&] {
    return [transfer](Profile& profile, const Profile::Span& span) {
      profile.add_transfer(span, transfer.direction, transfer.device.bytes);
    };
  });
}

void Lane::copy(const Transfer& transfer, const Site* site) {
  start_copy(transfer, site);
  wait();
}

void Lane::launch(Region& region, const Launch& launch, Await await) {
  const Geometry& geometry = launch.geometry;
  const Site* site = &region.site();
  RegionKernel& kernel = region.kernel(launch.kernel);
  Kernel& code = kernel.choose(launch);
  // A kernel that starts where the last one ended finds some of its data in the cache.
  went_backward_ = !went_backward_ && kernel.reverse(launch);
  if (kernel.counts_time()) start_counting(kernel);
  if (settings().trace)
    say(concat("launch ", Site::name(site), " device=", device_name(resources_), " ",
               describe(geometry)));
  if (std::ranges::none_of(unfinished_, [site](const auto& other) { return other == site; }))
    unfinished_.at(next_unfinished_++ % unfinished_.size()).store(site, std::memory_order_release);

  const auto work = [&] {
    const auto parameters = std::as_bytes(launch.parameters);
    switch (await) {
      case Await::no: return stream_->launch(code, geometry, parameters);
      case Await::later: return stream_->launch_before_wait(code, geometry, parameters);
      case Await::yes: return stream_->launch_and_wait(code, geometry, parameters);
    }
  };
  timed(site, work, [&] {
    return [function = region.description().function, geometry, registers = code.registers()](
               Profile& profile, const Profile::Span& span) {
      profile.add_launch(span, function, geometry, registers);
    };
  });
}

// A kernel stops counting after some hundreds of launches, which bounds the list.
void Lane::start_counting(RegionKernel& kernel) {
  const std::lock_guard lock(counting_mutex_);
  if (counting_.empty()) counting_since_ = std::chrono::steady_clock::now();
  counting_.push_back(&kernel);
  any_counting_ = true;
}

// Events would tell each kernel's own time, but cost more than a rough share is wrong by.
void Lane::share_out_time() {
  const std::lock_guard lock(counting_mutex_);
  const std::chrono::nanoseconds time = std::chrono::steady_clock::now() - counting_since_;
  for (RegionKernel* kernel : counting_) kernel->add_time(time / std::ssize(counting_));
  counting_.clear();
  any_counting_ = false;
}

void Lane::wait() {
  stream_->synchronize();
  completed();
}

bool Lane::idle() {
  if (!stream_->idle()) return false;
  completed();
  return true;
}

void Lane::print_output() {
  if (DeviceLog* log = resources_.services.log()) log->print();
}

void Lane::completed() {
  for (std::atomic<const Site*>& site : unfinished_) site.store(nullptr, std::memory_order_release);
  next_unfinished_.store(0, std::memory_order_release);
  if (any_counting_) share_out_time();
  print_output();
  if (profile_ == nullptr) return;
  const std::lock_guard lock(timings_mutex_);
  report_timings();
}

std::vector<const Site*> Lane::unfinished_regions() const {
  std::vector<const Site*> sites(unfinished_.begin(), unfinished_.end());
  std::erase(sites, nullptr);
  return sites;
}

// The stream orders one plan's use of this memory before the next plan's.
DeviceAddress Lane::scratch(std::size_t index, std::size_t bytes) {
  if (index >= scratch_.size()) scratch_.resize(index + 1);
  std::unique_ptr<DeviceBuffer>& buffer = scratch_[index];
  if (!buffer || buffer->bytes() < bytes) {
    if (buffer && buffer->bytes() > largest_kept_scratch) {
      stream_->synchronize();
      buffer.reset();
    }
    if (buffer) outgrown_scratch_.push_back(std::move(buffer));
    buffer = std::make_unique<DeviceBuffer>(
        resources_.pool, bytes < largest_kept_scratch ? std::bit_ceil(bytes) : bytes);
  }
  return buffer->address();
}

void Lane::trim_scratch() {
  outgrown_scratch_.clear();
  for (std::unique_ptr<DeviceBuffer>& buffer : scratch_)
    if (buffer && buffer->bytes() > largest_kept_scratch) buffer.reset();
}

DeviceAddress Lane::counter(std::size_t index) {
  if (!counters_) {
    counters_.emplace(resources_.pool, counter_count * sizeof(std::uint32_t));
    stream_->clear(counters_->address(), counters_->bytes());
  }
  return counters_->address() + index % counter_count * sizeof(std::uint32_t);
}

}  // namespace gangway::runtime
