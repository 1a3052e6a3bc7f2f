// SPDX-License-Identifier: GPL-3.0-or-later WITH GCC-exception-3.1
// One launch of a kernel, and how its blocks are spread over the cores.
#pragma once

#include <atomic>
#include <functional>
#include <memory>
#include <mutex>
#include <vector>

#include "libgomp-plugin/cpu/arena.h"
#include "libgomp-plugin/cpu/engine/module.h"
#include "libgomp-plugin/cpu/workers.h"

namespace gangway::runtime::cpu {

class Block;

struct Launch {
  LoadedModule& module;
  const Function& kernel;
  const Arena& arena;
  Geometry geometry;
  std::vector<std::byte> parameters;
  std::uint64_t stack_bytes = 0;
  std::vector<std::uint64_t> constants{};  // filled in as it starts

  std::function<std::unique_ptr<Observer>()> make_observer{};  // if the launch is checked

  // Sets the fields that are the same in all blocks.
  void describe(Context& context) const;

  [[nodiscard]] unsigned block_threads() const {
    return geometry.block[0] * geometry.block[1] * geometry.block[2];
  }
};

class Launcher {
 public:
  // A launch gives up as soon as `stopped` is set.
  Launcher(Workers& workers, const std::atomic<bool>& stopped);
  ~Launcher();

  // Returns when the kernel has finished, or raises its first fault.
  void run(Launch& launch);

 private:
  class Grid;
  using Blocks = std::vector<std::unique_ptr<Block>>;

  Workers& workers_;
  const std::atomic<bool>& stopped_;
  std::mutex mutex_;
  std::vector<Blocks> spare_;  // kept from launch to launch, with their memory
};

}  // namespace gangway::runtime::cpu
