// SPDX-License-Identifier: GPL-3.0-or-later WITH GCC-exception-3.1
// Offloads the loops of -fgangway-auto.  A plan runs twice: with no device as far as its `accept`,
// and then, if that is worth it, in earnest.  Until its first download it has changed nothing, so
// it can still leave the work to the host.
#include <openacc.h>

#include <algorithm>
#include <climits>
#include <cstring>
#include <fstream>
#include <sstream>

#include "libgomp-plugin/entry/process.h"
#include "libgomp-plugin/lane/execution.h"
#include "nvptx-target/image/registration.h"

namespace gangway::runtime {
namespace {

// What the first use of a device costs, and of a region.  A loop stays on the host until it has
// lost that much there, so a short program never pays it.
constexpr std::int64_t context_nanoseconds = 400'000'000;
constexpr std::int64_t loading_nanoseconds = 100'000'000;
// Asking costs about a microsecond, so a loop that is refused asks less and less often.
constexpr std::uint32_t longest_pause = 4096;
constexpr std::size_t merged_chunk_bytes = std::size_t{4} << 20;

std::atomic<bool> device_is_open = false;

struct PlainLoop {
  explicit PlainLoop(const image::Region& region)
      : plan(region.plan),
        can_be_accepted(has_step(region.plan, image::PlanOp::accept)),
        slots(region.slots) {}

  const PreparedPlan plan;
  const bool can_be_accepted;
  const std::size_t slots;
  std::atomic<std::int64_t> lost_nanoseconds = 0;
  std::atomic<std::uint32_t> pause = 0;
};

struct Declined {};

Word read_host(const Extent& from) {
  Word value = 0;
  std::memcpy(&value, as_pointer(from.address), from.bytes);
  return value;
}

// A box around the accesses may reach a little past them, or far where they are conditional.
bool is_readable(const Extent& extent) {
  std::ifstream maps("/proc/self/maps");
  Word next = extent.address;
  for (std::string line; next < extent.end() && std::getline(maps, line);) {
    Word start = 0;
    Word end = 0;
    char dash = 0;
    char permission = 0;
    std::istringstream(line) >> std::hex >> start >> dash >> end >> permission;
    if (start <= next && next < end && permission == 'r') next = end;
  }
  return next >= extent.end();
}

class Probe final : public HostSteps {
 public:
  std::optional<std::int64_t> gain;  // nothing if the guard fails

 private:
  Word host_load(const Extent& from) override { return read_host(from); }
  bool accept(std::int64_t nanoseconds) override {
    gain = nanoseconds;
    return false;
  }
  void upload(const Extent& /*to*/, Word /*host*/, DeviceAddress /*original*/) override {}
  void download(const Extent& /*from*/, Word /*host*/, DeviceAddress /*original*/) override {}
};

class Run final : public HostSteps {
 public:
  Run(Accelerator& device, Lane& lane, const Site& site)
      : device_(device), lane_(lane), site_(site) {}

  bool is_accepted = false;
  bool has_changed_host = false;

 private:
  Word host_load(const Extent& from) override { return read_host(from); }
  bool accept(std::int64_t /*nanoseconds*/) override { return is_accepted = true; }

  void upload(const Extent& to, Word host, DeviceAddress original) override {
    if (to.bytes == 0) return;
    if (!is_readable({host, to.bytes})) throw Declined();
    lane_.copy({Direction::to_device, to, static_cast<std::byte*>(as_pointer(host))}, &site_);
    if (original != 0) device_.copy_on_device({original, to.bytes}, to.address);
  }

  void download(const Extent& from, Word host, DeviceAddress original) override {
    if (from.bytes == 0) return;
    has_changed_host = true;
    auto* const target = static_cast<std::byte*>(as_pointer(host));
    if (original == 0) return lane_.copy({Direction::to_host, from, target}, &site_);
    // The other bytes may be another thread's.
    std::vector<std::byte> now(std::min(from.bytes, merged_chunk_bytes));
    std::vector<std::byte> before(now.size());
    for (std::size_t done = 0; done < from.bytes; done += now.size()) {
      const std::size_t bytes = std::min(now.size(), from.bytes - done);
      lane_.copy({Direction::to_host, {from.address + done, bytes}, now.data()}, &site_);
      lane_.copy({Direction::to_host, {original + done, bytes}, before.data()}, &site_);
      copy_changes(std::span(now).first(bytes), before.data(), target + done);
    }
  }

  // Without a branch for each byte: one that has not changed goes to a dummy.
  static void copy_changes(std::span<const std::byte> now, const std::byte* before, std::byte* to) {
    std::byte dummy{};
    for (std::size_t i = 0; i < now.size(); i++) *(now[i] != before[i] ? to + i : &dummy) = now[i];
  }

  Accelerator& device_;
  Lane& lane_;
  const Site& site_;
};

PlainLoop& loop_at(image::LoopSite& site, const image::Registration& registration,
                   std::size_t index) {
  const std::atomic_ref state(site.state);
  void* known = state.load();
  if (known == nullptr) {
    const image::Region region = image::Reader({registration.image, registration.image_bytes})
                                     .region(registration.regions[index]);
    auto made = std::make_unique<PlainLoop>(region);
    if (state.compare_exchange_strong(known, made.get())) known = made.release();
  }
  return *static_cast<PlainLoop*>(known);
}

// The device that OpenACC would use, if any.
Accelerator* open_device() {
  if (acc_get_device_type() != acc_device_nvidia) return nullptr;
  const int ordinal = std::max(acc_get_device_num(acc_device_nvidia), 0);
  if (Process::instance().is_leaving(ordinal)) return nullptr;
  acc_set_device_num(ordinal, acc_device_nvidia);
  device_is_open = true;
  return &Process::instance().device(ordinal);
}

bool run(Accelerator& device, Region& region, Arguments arguments) {
  std::optional<Lane> lane;
  std::optional<Run> steps;
  try {
    lane.emplace(device.resources());
    arguments.host = &steps.emplace(device, *lane, region.site());
    Execution(*lane, region).run(arguments);
    lane->wait();
    return steps->is_accepted;
  } catch (const Declined&) {
    return false;
  } catch (const DriverError& error) {
    if (error.cause() != DriverError::Cause::out_of_memory || (steps && steps->has_changed_host))
      device.fail(error, &region.site());
    if (lane) lane->wait();
    return false;
  } catch (const std::exception& error) {
    device.fail(error, &region.site());
  }
}

}  // namespace

extern "C" [[gnu::visibility("default")]] bool gangway_offload_loop(
    const image::Registration* registration, std::size_t index, image::LoopSite* site,
    const std::uint64_t* slots, bool always) {
  PlainLoop& loop = loop_at(*site, *registration, index);
  const auto decline = [&](std::uint32_t pause) {
    std::atomic_ref(site->calls_to_skip).store(pause, std::memory_order_relaxed);
    return false;
  };
  if (!loop.can_be_accepted) return decline(UINT32_MAX);

  Probe probe;
  const Arguments arguments{
      {slots, slots + loop.slots}, std::vector<DeviceAddress>(loop.slots), {}, &probe};
  PlanRegisters registers;
  loop.plan.evaluate(arguments, nullptr, registers);
  if (!probe.gain || (!always && *probe.gain <= 0))
    return decline(always ? 0 : loop.pause = std::min(2 * loop.pause + 1, longest_pause));
  loop.pause = 0;
  const std::int64_t threshold = loading_nanoseconds + (device_is_open ? 0 : context_nanoseconds);
  if (!always && loop.lost_nanoseconds < threshold &&
      (loop.lost_nanoseconds += *probe.gain) < threshold)
    return false;

  Accelerator* device = open_device();
  if (device == nullptr) return decline(UINT32_MAX);
  const Extent entry = device->load(*registration).table().at(index);
  return run(*device, *static_cast<Region*>(as_pointer(entry.address)), arguments);
}

}  // namespace gangway::runtime
