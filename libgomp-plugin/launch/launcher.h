// SPDX-License-Identifier: GPL-3.0-or-later WITH GCC-exception-3.1
// What one host thread does on one device: its launches and its synchronous copies.
#pragma once

#include <functional>
#include <span>
#include <vector>

#include "libgomp-plugin/async/queues.h"
#include "libgomp-plugin/async/tasks.h"
#include "libgomp-plugin/lane/lane.h"
#include "libgomp-plugin/launch/chain.h"
#include "libgomp-plugin/launch/followed-pointers.h"
#include "libgomp-plugin/launch/shadow.h"

namespace gangway::runtime {

// What the directive told libgomp about each slot.  Each is null if that isn't known.
struct SlotShapes {
  const std::size_t* sizes = nullptr;
  const std::uint16_t* kinds = nullptr;
  void* const* hosts = nullptr;
};

struct LaunchRequest {
  Region& region;
  // libgomp 12 gives an OpenACC region's slots in host memory: each is a device address, or where
  // that is null a host address.  All others are in `table`, on the device.
  std::span<void* const> device_addresses;
  std::span<void* const> host_addresses;
  Extent table;
  SlotShapes shapes;
  std::array<Word, 3> requested{};
};

class Launcher {
 public:
  Launcher(Resources& resources, Shadows& shadows, Queues& queues, Chain& chain)
      : lane_(resources), shadow_(lane_), shadows_(shadows), queues_(queues), chain_(chain) {
    chain.add_thread();
  }

  Lane& lane() { return lane_; }
  // `block` is new, and for the launch that this thread is about to make.
  void prepare_launch(const Extent& block, const Site* site) {
    shadows_.open(shadow_, block, site);
  }

  // Without a queue, these return when the work is complete.
  void copy(const Transfer& transfer, const Site* site);
  void copy_after_launch(const Transfer& transfer, const Site* site);
  void copy(const Transfer& transfer, const Site* site, Queue& queue, bool capture);
  // With `may_chain` it may leave the region running, and then says so.
  bool run(const LaunchRequest& request, bool may_chain);
  void end_chain() { chain_.end(lane_); }
  void run(const LaunchRequest& request, Queue& queue);
  // Calls `completed` on another thread.
  void run(const LaunchRequest& request, Tasks& tasks, std::function<void()> completed);

 private:
  class SynchronousExecution;

  void copy_past_shadows(const Transfer& transfer, const Site* site);
  // Fills in `arguments_`, and says how many bytes of the shadow the launch needs no more.
  std::size_t take_arguments(const LaunchRequest& request, Queue* queue = nullptr);
  void find_origins(const SlotShapes& shapes, Queue* queue);
  std::size_t redirect_results(const image::Region& region);
  bool can_chain(Region& region, const Extent& table);

  Lane lane_;
  Shadow shadow_;
  Shadows& shadows_;
  Queues& queues_;
  Chain& chain_;
  FollowedPointers followed_pointers_;
  PinnedBuffer result_memory_;
  std::vector<Transfer> results_;
  Arguments arguments_;             // of the present launch
  bool may_point_to_host_ = false;  // one of those
};

}  // namespace gangway::runtime
