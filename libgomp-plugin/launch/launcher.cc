// SPDX-License-Identifier: GPL-3.0-or-later WITH GCC-exception-3.1
#include "libgomp-plugin/launch/launcher.h"

#include <algorithm>
#include <utility>

#include "libgomp-plugin/lane/acc-events.h"
#include "libgomp-plugin/lane/execution.h"
#include "libgomp-plugin/support/libgomp.h"

namespace gangway::runtime {
namespace {

constexpr std::size_t result_memory_bytes = 4096;
constexpr std::size_t result_alignment = 16;

Transfer download_of_table(const Extent& table, std::vector<Word>& slots) {
  slots.resize(table.bytes / sizeof(Word));
  return {Direction::to_host, table, reinterpret_cast<std::byte*>(slots.data())};
}

// A profile or a tool wants each launch, and the wait for it, apart from the others.
bool is_watched() { return Profile::instance() != nullptr || acc_events::wanted(); }

// libgomp looks a pointer up before it maps anything, so it misses what the region's own clauses
// bring.  Says whether the slot has changed.
bool point_at_new_data(std::span<Word> slots, std::size_t pointer, const SlotShapes& shapes) {
  if (shapes.hosts == nullptr || !libgomp::looks_up(shapes.kinds[pointer])) return false;
  const Word target = as_address(shapes.hosts[pointer]);
  for (std::size_t item = 0; target != 0 && item < slots.size(); ++item) {
    const Extent data{as_address(shapes.hosts[item]), shapes.sizes[item]};
    if (!libgomp::maps_data(shapes.kinds[item]) || !data.contains(target)) continue;
    slots[pointer] = slots[item] + (target - data.address);
    return true;
  }
  return false;
}

}  // namespace

// Leaves the shadow unsent until the first kernel, so that the plan reads it for nothing.
class Launcher::SynchronousExecution final : public Execution {
 public:
  SynchronousExecution(Launcher& launcher, Region& region, std::size_t unneeded)
      : Execution(launcher.lane_, region), launcher_(launcher), unneeded_(unneeded) {}

  void issue(const Arguments& arguments) {
    run(arguments);
    send_shadow();
  }

  void run_and_wait(const Arguments& arguments) {
    may_await_ = !is_watched() && !launcher_.may_point_to_host_;
    issue(arguments);
    if (awaited_)
      launcher_.lane_.completed();
    else
      launcher_.lane_.wait();
  }

 private:
  Word load(const Extent& from) override {
    Word value = 0;
    const Transfer download{Direction::to_host, from, reinterpret_cast<std::byte*>(&value)};
    if (launcher_.shadows_.read(launcher_.shadow_, download)) return value;
    launcher_.shadows_.settle(from);
    return Execution::load(from);
  }

  void launch(const Launch& launch) override {
    send_shadow();
    awaited_ = may_await_ && launch.is_last;
    start(launch, awaited_ ? Lane::Await::yes : Lane::Await::later);
  }

  void send_shadow() {
    if (!std::exchange(sent_, true)) launcher_.shadows_.send(launcher_.shadow_, unneeded_);
  }

  Launcher& launcher_;
  const std::size_t unneeded_;
  bool sent_ = false;
  bool may_await_ = false;
  bool awaited_ = false;
};

void Launcher::copy(const Transfer& transfer, const Site* site) {
  queues_.pending_copies().wait_for_turn(transfer);
  if (transfer.direction == Direction::to_device ? shadows_.hold(shadow_, transfer, true)
                                                 : shadows_.read(shadow_, transfer))
    return;
  shadows_.settle(transfer.device);
  copy_past_shadows(transfer, site);
}

void Launcher::copy_after_launch(const Transfer& transfer, const Site* site) {
  queues_.pending_copies().wait_for_turn(transfer);
  const auto fetch = [&](const Transfer& download) { copy_past_shadows(download, site); };
  const bool is_done =
      transfer.direction == Direction::to_device
          ? shadows_.hold_after_launch(shadow_, transfer)
          : shadows_.read(shadow_, transfer) || shadows_.read_over(shadow_, transfer, fetch);
  if (!is_done) copy(transfer, site);
}

void Launcher::copy_past_shadows(const Transfer& transfer, const Site* site) {
  chain_.wait();
  followed_pointers_.forget();
  if (transfer.direction == Direction::to_host) queues_.wait_for_writers(transfer.device.address);
  lane_.copy(transfer, site);
}

void Launcher::copy(const Transfer& transfer, const Site* site, Queue& queue, bool capture) {
  if (transfer.direction == Direction::to_device &&
      shadows_.hold(shadow_, transfer, queues_.source_is_ready(transfer)))
    return;
  chain_.wait();
  followed_pointers_.forget();
  shadows_.settle(transfer.device);
  queues_.copy(queue, transfer, site, capture);
}

// libgomp points a slot outside its allocation, and so perhaps into a neighbour, where only part of
// a structure or array is mapped.  The whole object doesn't fit there, and that shows it.
void Launcher::find_origins(const SlotShapes& shapes, Queue* queue) {
  // A slot's type is unknown here, so whatever is in this range is taken for an address.
  constexpr Extent addresses{Word{1} << 32, Word{1} << 48};
  const std::span<Word> slots = arguments_.slots;
  arguments_.origins.assign(slots.size(), 0);
  may_point_to_host_ = false;
  const MemoryPool::Finder find(lane_.resources().pool);
  for (std::size_t slot = 0; slot < slots.size(); ++slot) {
    MemoryPool::Block* block = addresses.contains(slots[slot]) ? find(slots[slot]) : nullptr;
    if (block == nullptr && point_at_new_data(slots, slot, shapes)) block = find(slots[slot]);
    if (!addresses.contains(slots[slot])) continue;
    may_point_to_host_ |= block == nullptr;
    if (block == nullptr) continue;
    if (queue != nullptr) queues_.note_launch(*queue, *block);
    if (shapes.sizes != nullptr && !libgomp::maps_members(shapes.kinds[slot]) &&
        block->extent.contains({slots[slot], shapes.sizes[slot]}))
      arguments_.origins[slot] = block->extent.address;
  }
}

std::size_t Launcher::take_arguments(const LaunchRequest& request, Queue* queue) {
  std::vector<Word>& slots = arguments_.slots;
  std::size_t unneeded = 0;
  if (request.table.bytes == 0) {
    slots.resize(request.device_addresses.size());
    // What has no place on the device, as with `no_create`, keeps its host address.
    std::ranges::transform(
        request.device_addresses, request.host_addresses, slots.begin(),
        [](void* device, void* host) { return as_address(device ? device : host); });
  } else if (const Transfer download = download_of_table(request.table, slots);
             shadows_.read(shadow_, download)) {
    unneeded = request.table.bytes;
  } else {
    // Its upload went past the shadow, and into the queue if there is one.
    if (queue != nullptr) queue->wait();
    copy(download, &request.region.site());
  }
  shadows_.settle(shadow_, slots);
  find_origins(request.shapes, queue);
  arguments_.requested = request.requested;
  return unneeded;
}

// Points the slot of each reduction whose variable is still in the shadow at pinned memory, and
// gives the bytes of those variables.
std::size_t Launcher::redirect_results(const image::Region& region) {
  std::vector<Word>& slots = arguments_.slots;
  results_.clear();
  std::size_t offset = 0;
  std::size_t total = 0;
  for (const image::ResultSlot& result : region.results) {
    const Extent variable{slots[result.slot], result.bytes};
    const auto points_at_it = [&](Word slot) { return variable.contains(slot); };
    if (offset + result.bytes > result_memory_bytes ||
        std::ranges::count_if(slots, points_at_it) > 1)
      continue;
    if (!result_memory_)
      result_memory_ = allocate_pinned(*lane_.resources().device, result_memory_bytes);
    const Transfer move{Direction::to_host, variable, result_memory_.get() + offset};
    if (!shadows_.read(shadow_, move)) continue;
    slots[result.slot] = arguments_.origins[result.slot] = as_address(move.host);
    may_point_to_host_ = true;
    results_.push_back(move);
    total += result.bytes;
    offset += (result.bytes + result_alignment - 1) / result_alignment * result_alignment;
  }
  return total;
}

// A region's first run, where most faults are, is waited for, so that a fault has one suspect.
bool Launcher::can_chain(Region& region, const Extent& table) {
  const image::Reach& reach = region.description().reach;
  if (!chain_.is_open()) followed_pointers_.forget();
  const bool chains = settings().chain && region.has_run && reach.is_known && !may_point_to_host_ &&
                      !is_watched() && chain_.is_allowed() && lane_.can_name_one_more_region() &&
                      !shadow_.has_room_for_data(table) &&
                      followed_pointers_.stay_on_device(lane_, region, arguments_.slots);
  if (reach.may_write_pointers) followed_pointers_.forget();
  return chains;
}

bool Launcher::run(const LaunchRequest& request, bool may_chain) {
  Region& region = request.region;
  std::size_t unneeded = take_arguments(request);
  unneeded += redirect_results(region.description());
  SynchronousExecution execution(*this, region, unneeded);
  const bool chains = may_chain && can_chain(region, request.table);
  if (chains) {
    chain_.open(lane_);
    execution.issue(arguments_);
  } else {
    execution.run_and_wait(arguments_);
    chain_.note_completed(lane_);
    lane_.trim_scratch();
    region.has_run.store(true, std::memory_order_relaxed);
  }
  shadows_.end_launch(shadow_, results_);
  return chains;
}

void Launcher::run(const LaunchRequest& request, Queue& queue) {
  end_chain();
  const std::size_t unneeded = take_arguments(request, &queue);
  const auto upload = [&](const Transfer& piece) {
    queues_.copy(queue, piece, &request.region.site(), true);
  };
  if (shadows_.send(shadow_, unneeded, upload)) lane_.wait();
  shadows_.end_launch(shadow_, {});

  // A tool's callbacks must come on this thread.
  const bool watched = acc_events::wanted();
  if (watched) queue.catch_up();
  queue.submit(request.region.plan_waits() && !watched ? Queue::Pace::slow : Queue::Pace::quick,
               [&lane = queue.lane(), &region = request.region, arguments = arguments_] {
                 Execution(lane, region).run(arguments);
               });
}

void Launcher::run(const LaunchRequest& request, Tasks& tasks, std::function<void()> completed) {
  end_chain();
  const std::size_t unneeded = take_arguments(request);
  // Another task may find these variables present, and runs on another stream.
  if (shadows_.send(shadow_, unneeded)) lane_.wait();
  shadows_.end_launch(shadow_, {});
  tasks.start({&request.region, arguments_, std::move(completed)});
}

}  // namespace gangway::runtime
