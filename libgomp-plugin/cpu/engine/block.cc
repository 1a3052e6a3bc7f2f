// SPDX-License-Identifier: GPL-3.0-or-later WITH GCC-exception-3.1
#include "libgomp-plugin/cpu/engine/block.h"

#include <utility>

#include "libgomp-plugin/cpu/engine/launch.h"
#include "libgomp-plugin/support/settings.h"

namespace gangway::runtime::cpu {
namespace {

// Backward branches in a warp's turn.  Neighbouring warps touch neighbouring memory in the same
// iteration, so short turns keep a block's accesses together.
constexpr int turn_length = 16;

}  // namespace

void Block::number_threads(const std::array<unsigned, 3>& size) {
  if (size == numbered_for_) return;
  numbered_for_ = size;
  thread_indices_.assign(3 * align_up(threads_, warp_size) / warp_size, {});
  for (unsigned thread = 0; thread < threads_; ++thread) {
    PerLane<std::uint32_t>* indices = &thread_indices_[std::size_t{3} * (thread / warp_size)];
    indices[0][thread % warp_size] = thread % size[0];
    indices[1][thread % warp_size] = thread / size[0] % size[1];
    indices[2][thread % warp_size] = thread / size[0] / size[1];
  }
}

void Block::prepare(const Launch& launch) {
  const Geometry& geometry = launch.geometry;
  threads_ = launch.block_threads();
  number_threads(geometry.block);
  all_warps_ = first_bits(align_up(threads_, warp_size) / warp_size);
  for (const unsigned warp : Bits{all_warps_}) {
    warps_[warp].prepare(launch, first_bits(threads_ - warp * warp_size));
  }
  launch.describe(context_);
  observer_ = launch.make_observer ? launch.make_observer() : nullptr;
  context_.observer = observer_.get();
  profiled_ = settings().profile_table || !settings().profile_file.empty();
  if (const auto seed = settings().cpu_seed; seed && !random_)
    random_.emplace(static_cast<Mask>(*seed + 1));
  context_.memory_base = launch.arena.base();
  context_.shared_bytes = launch.module.program().shared_bytes + geometry.dynamic_shared_bytes;
  context_.memory_bytes = launch.arena.extent();
  context_.prefetches = context_.memory_bytes > cached_bytes;
  shared_.reserve(context_.shared_bytes);
  context_.shared = shared_.data();
  context_.stack_bytes = launch.stack_bytes;
  const std::size_t all_stacks = align_up(threads_, warp_size) * launch.stack_bytes;
  if (stacks_.size() < all_stacks) stacks_ = Mapping(all_stacks);
}

void Block::start(std::uint64_t number) {
  const Launch& launch = *context_.launch;
  context_.traffic = profiled_ && number % traffic_sample_period == 0 ? &traffic_ : nullptr;
  const bool watched = context_.observer || context_.traffic;
  context_.direct_memory_bytes = watched ? 0 : context_.memory_bytes;
  context_.direct_shared_bytes = watched ? 0 : context_.shared_bytes;
  context_.direct_stack_bytes = context_.observer ? 0 : context_.stack_bytes;
  for (unsigned axis = 0; axis < 3; ++axis) {
    const unsigned size = launch.geometry.grid[axis];
    const std::uint64_t rest = number < size ? 0 : number / size;
    context_.special(Special::block, axis) = number - rest * size;
    number = rest;
  }
  runnable_ = live_ = all_warps_;
  for (const unsigned warp : Bits{live_}) warps_[warp].start();
  for (const unsigned number : Bits{std::exchange(pending_barriers_, 0)}) barriers_[number] = {};
  if (context_.observer) context_.observer->begin_block(context_);
}

void Block::select(unsigned warp) {
  context_.special(Special::warp) = warp;
  context_.thread = &thread_indices_[std::size_t{3} * warp];
  context_.stacks = stacks_.data() + context_.stack_bytes * warp * warp_size;
  context_.budget = random_ ? static_cast<int>((*random_)() % turn_length) : turn_length;
  context_.polled = false;
}

// A barrier counts warps, whatever the number of their live lanes.
void Block::try_release(unsigned number) {
  BarrierState& barrier = barriers_[number];
  const bool complete = barrier.threads == 0
                            ? (live_ & ~barrier.arrived) == 0
                            : std::popcount(barrier.arrived) * warp_size >= barrier.threads;
  if (!complete) return;
  if (observer_) {
    const Mask gone = barrier.threads == 0 ? ~live_ : 0;
    observer_->warps_met(barrier.arrived | gone, barrier.waiting | gone);
  }
  for (const unsigned warp : Bits{barrier.waiting})
    warps_[warp].release(barrier.voters, barrier.ayes);
  runnable_ |= barrier.waiting;
  barrier = {};
  pending_barriers_ &= ~bit(number);
}

void Block::arrive(unsigned warp) {
  const Warp::Arrival& arrival = warps_[warp].arrival();
  BarrierState& barrier = barriers_[arrival.number];
  pending_barriers_ |= bit(arrival.number);
  const auto counted = [&](unsigned threads) {
    return threads == 0 ? align_up(threads_, warp_size) : threads;
  };
  if (barrier.arrived != 0 && counted(barrier.threads) != counted(arrival.threads)) {
    warps_[warp].report_deadlock(context_, "warps disagree on its number of threads");
  }
  barrier.arrived |= bit(warp);
  barrier.threads = arrival.threads;
  barrier.voters += arrival.voters;
  barrier.ayes += arrival.ayes;
  if (arrival.kind == Barrier::arrive) {
    warps_[warp].release(0, 0);
  } else {
    barrier.waiting |= bit(warp);
    runnable_ &= ~bit(warp);
  }
  try_release(arrival.number);
}

[[gnu::noinline]] void Block::report_deadlock() {
  const unsigned warp = lowest(live_);
  select(warp);
  const unsigned number = warps_[warp].arrival().number;
  const Mask elsewhere = live_ & ~barriers_[number].arrived;
  warps_[warp].report_deadlock(
      context_, std::to_string(std::popcount(barriers_[number].arrived)) +
                    " warps have reached barrier " + std::to_string(number) + ", and the others " +
                    (elsewhere != 0 ? "wait at another" : "have exited or do not exist"));
}

// Returns whether other blocks should have a turn soon.
bool Block::give_turn(unsigned warp, NativeCode native) {
  select(warp);
  const Warp::Turn turn = warps_[warp].run(context_, native);
  if (observer_ && !context_.polled) observer_->warp_worked();
  if (turn == Warp::Turn::arrived) arrive(warp);
  if (turn == Warp::Turn::exited) {
    live_ &= ~bit(warp);
    runnable_ &= live_;
    for (const unsigned number : Bits{pending_barriers_}) try_release(number);
  }
  return turn == Warp::Turn::yielded || context_.polled;
}

[[gnu::flatten]] Block::Progress Block::advance() {
  const NativeCode native = context_.launch->module.native_tier().code(context_.launch->kernel);
  Progress progress;
  for (bool yielded = false; !yielded && live_ != 0;) {
    if (runnable_ == 0) report_deadlock();
    // With a seed, some warps sit a round out, and so fall behind the others.
    for (const unsigned warp : Bits{random_ ? runnable_ & (*random_)() : runnable_}) {
      yielded |= give_turn(warp, native);
      progress.polled |= context_.polled;
      ++progress.turns;
    }
    yielded |= progress.turns > turn_length * max_block_warps;
  }
  if (live_ == 0 && context_.traffic) traffic_.submit(*context_.launch, block_number(context_));
  progress.finished = live_ == 0;
  return progress;
}

}  // namespace gangway::runtime::cpu
