// SPDX-License-Identifier: GPL-3.0-or-later WITH GCC-exception-3.1
#include "libgomp-plugin/entry/accelerator.h"

#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <chrono>

#include "libgomp-plugin/lane/failure.h"
#include "libgomp-plugin/support/threads.h"

namespace gangway::runtime {
namespace {

std::atomic<std::uint64_t> accelerators_created = 0;
constexpr std::chrono::seconds time_at_exit{2};
constexpr std::chrono::microseconds poll_interval{100};

}  // namespace

Accelerator::Accelerator(Driver& driver, unsigned ordinal,
                         const std::filesystem::path& support_folder)
    : identity_(++accelerators_created),
      resources_(driver, ordinal, support_folder),
      queues_(resources_, failure_in_background()),
      tasks_(resources_, failure_in_background()) {}

// Work that outlasts `prepare_exit` must not change the program's status.
FailureHandler Accelerator::failure_in_background() {
  return [this](const std::exception& error) {
    const auto* from_driver = dynamic_cast<const DriverError*>(&error);
    while (from_driver != nullptr && from_driver->cause() == DriverError::Cause::shut_down) pause();
    fail(error, nullptr);
  };
}

Launcher& Accelerator::launcher() {
  thread_local std::uint64_t last_identity = 0;
  thread_local Launcher* last_launcher = nullptr;
  if (last_identity != identity_) {
    const std::lock_guard lock(mutex_);
    last_launcher = &launchers_.try_emplace(thread_number(), resources_, shadows_, queues_, chain_)
                         .first->second;
    last_identity = identity_;
  }
  return *last_launcher;
}

Program& Accelerator::load(const image::Registration& registration) {
  const std::lock_guard lock(mutex_);
  return programs_.try_emplace(&registration, resources_, registration, variable_homes_)
      .first->second;
}

void Accelerator::unload(const image::Registration& registration) {
  wait_for_all();
  const std::lock_guard lock(mutex_);
  programs_.erase(&registration);
}

DeviceAddress Accelerator::home_of(std::uintptr_t host_address) {
  const std::lock_guard lock(mutex_);
  return variable_homes_.at(host_address).lock()->extent.address;
}

bool Accelerator::release(DeviceAddress address) {
  // No chained region uses the block of a launch.
  if (!shadows_.forget(address)) chain_.wait();
  return queues_.release(address);
}

std::optional<Extent> Accelerator::allocation_at(DeviceAddress address) {
  if (const auto block = resources_.pool.find(address)) return block->extent;
  Interop* interop = resources_.device->interop();
  return interop == nullptr ? std::nullopt : interop->allocation_at(address);
}

void Accelerator::copy_on_device(const Extent& to, DeviceAddress from) {
  shadows_.settle(to);
  shadows_.settle({from, to.bytes});
  Lane& lane = launcher().lane();
  lane.stream().copy_on_device(to.address, from, to.bytes);
  lane.wait();
}

void Accelerator::wait_for_all() {
  for (const std::shared_ptr<Queue>& queue : queues_.all()) queue->wait();
  while (!tasks_.idle()) std::this_thread::sleep_for(poll_interval);
}

void Accelerator::prepare_exit(bool succeeds) {
  using std::chrono::steady_clock;
  const auto deadline = steady_clock::now() + time_at_exit;
  // The frame of `main` may be gone.
  queues_.abandon_stacks(true);
  const auto all_idle = [this] {
    return std::ranges::all_of(queues_.all(), &Queue::idle) && tasks_.idle();
  };
  const bool is_patient =
      succeeds && (resources_.services.log() != nullptr || !queues_.pending_copies().empty());
  while (!all_idle() && (is_patient || steady_clock::now() < deadline))
    std::this_thread::sleep_for(poll_interval);
  queues_.abandon_stacks(false);
  resources_.specialiser.finish();
}

std::vector<const Site*> Accelerator::unfinished_regions() {
  std::vector<const Site*> sites;
  const auto add = [&sites](const Lane& lane) {
    for (const Site* site : lane.unfinished_regions())
      if (std::ranges::count(sites, site) == 0) sites.push_back(site);
  };
  for (const std::shared_ptr<Queue>& queue : queues_.all()) add(queue->lane());
  for (const Lane* lane : tasks_.lanes()) add(*lane);
  const std::lock_guard lock(mutex_);
  for (auto& [thread, launcher] : launchers_) add(launcher.lane());
  return sites;
}

void Accelerator::fail(const std::exception& error, const Site* site) {
  DeviceLog* log = resources_.services.log();
  report_failure(error, site, unfinished_regions(), log == nullptr ? std::nullopt : log->salvage());
}

}  // namespace gangway::runtime
