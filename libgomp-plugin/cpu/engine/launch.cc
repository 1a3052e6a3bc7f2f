// SPDX-License-Identifier: GPL-3.0-or-later WITH GCC-exception-3.1
#include "libgomp-plugin/cpu/engine/launch.h"

#include <algorithm>
#include <thread>

#include "libgomp-plugin/cpu/engine/block.h"
#include "libgomp-plugin/support/settings.h"

namespace gangway::runtime::cpu {
namespace {

// A core keeps about this many threads in progress.  Their registers stay in its caches, and in a
// grid-stride loop they cover enough neighbouring memory for the prefetcher.
constexpr unsigned threads_per_core = 1024;
constexpr unsigned max_blocks_per_core = 32;
// Waking another core costs about as much as this many turns of a warp.
constexpr unsigned turns_before_help = 512;
// A core takes at most this many threads' blocks from the grid at once.
constexpr unsigned threads_per_claim = 1 << 16;
// After this many rounds of polling, whoever is awaited may need this core.
constexpr unsigned polls_before_yield = 256;

unsigned blocks_per_core(unsigned threads) {
  return std::clamp(threads_per_core / std::max(threads, 1U), 1U, max_blocks_per_core);
}

void compute_constants(Launch& launch) {
  launch.constants = launch.module.program().constants;
  Context context;
  launch.describe(context);
  context.rows = reinterpret_cast<std::byte*>(launch.constants.data());
  context.active = bit(0);
  for (const Instruction& instruction : launch.kernel.prologue) {
    instruction.handler(instruction, context);
    if (const Operand result = instruction.results[0]; result.width == 0) {
      set(context.rows + result.offset, 0, get_bits(context, result, 0) != 0 ? all_lanes : 0);
    }
  }
}

}  // namespace

void Launch::describe(Context& context) const {
  context.launch = this;
  context.constants = reinterpret_cast<const std::byte*>(constants.data());
  context.parameters = parameters.data();
  for (unsigned axis = 0; axis < 3; ++axis) {
    context.special(Special::block_size, axis) = geometry.block[axis];
    context.special(Special::grid_size, axis) = geometry.grid[axis];
  }
  context.special(Special::dynamic_shared_bytes) = geometry.dynamic_shared_bytes;
}

// The blocks of a launch that no core has taken yet.
class Launcher::Grid {
 public:
  Grid(Launcher& launcher, const Launch& launch)
      : launcher_(launcher),
        launch_(launch),
        blocks_(launch.geometry.gangs()),
        resident_(blocks_per_core(launch.block_threads())) {
    const std::uint64_t cores = launcher.workers_.cores();
    const std::uint64_t most = threads_per_claim / launch.block_threads();
    claim_ = std::max(std::min<std::uint64_t>((blocks_ + cores - 1) / cores, resident_),
                      std::min(blocks_ / (8 * cores), most));
  }

  void work(Workers::Job& job) {
    Blocks blocks;
    if (const std::lock_guard lock(launcher_.mutex_); !launcher_.spare_.empty()) {
      blocks = std::move(launcher_.spare_.back());
      launcher_.spare_.pop_back();
    }
    if (!run_blocks(job, blocks)) return;
    const std::lock_guard lock(launcher_.mutex_);
    launcher_.spare_.push_back(std::move(blocks));
  }

 private:
  // With a seed, the grid starts somewhere else, and an odd seed runs it backward.
  [[nodiscard]] std::uint64_t reordered(std::uint64_t block) const {
    if (!seed_) return block;
    block = (block + *seed_ / 2 % blocks_) % blocks_;
    return *seed_ % 2 == 0 ? block : blocks_ - 1 - block;
  }

  // A core's blocks in progress are the first `running` of `blocks`.  Returns false if the launch
  // was cut short.
  bool run_blocks(Workers::Job& job, Blocks& blocks) {
    std::size_t prepared = 0;
    std::size_t running = 0;
    std::uint64_t next = 0;
    std::uint64_t end = 0;
    std::uint64_t turns = 0;
    unsigned polls = 0;
    for (std::size_t current = 0; !job.failed() && !launcher_.stopped_;) {
      if (current == running) {
        // A block that finishes in its first round leaves its warm object to the next.
        if (next == end && running == 0) {
          next = std::min(unclaimed_.fetch_add(claim_), blocks_);
          end = std::min(next + claim_, blocks_);
          if (next == end) return true;
        }
        if (next == end || running == resident_) {
          current = 0;
        } else {
          if (running == blocks.size()) blocks.push_back(std::make_unique<Block>());
          if (running == prepared) blocks[prepared++]->prepare(launch_);
          blocks[running++]->start(reordered(next++));
        }
      }
      const Block::Progress progress = blocks[current]->advance();
      if (progress.finished) {
        std::rotate(&blocks[current], &blocks[current] + 1, blocks.data() + running--);
      } else {
        ++current;
      }
      turns += progress.turns;
      if (turns >= turns_before_help && unclaimed_ < blocks_) job.recruit();
      polls = progress.polled && !progress.finished ? polls + 1 : 0;
      if (polls % polls_before_yield == polls_before_yield - 1) std::this_thread::yield();
    }
    return false;
  }

  Launcher& launcher_;
  const Launch& launch_;
  std::uint64_t blocks_;
  unsigned resident_;
  std::optional<std::size_t> seed_ = settings().cpu_seed;
  std::uint64_t claim_ = 1;
  std::atomic<std::uint64_t> unclaimed_ = 0;
};

Launcher::Launcher(Workers& workers, const std::atomic<bool>& stopped)
    : workers_(workers), stopped_(stopped) {}

Launcher::~Launcher() = default;

void Launcher::run(Launch& launch) {
  const DefaultArithmetic arithmetic;
  compute_constants(launch);
  Grid grid(*this, launch);
  workers_.run([&grid](Workers::Job& job) { grid.work(job); });
}

}  // namespace gangway::runtime::cpu
