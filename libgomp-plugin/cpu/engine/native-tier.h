// SPDX-License-Identifier: GPL-3.0-or-later WITH GCC-exception-3.1
// Gives a function native code once interpreting it has cost a good part of what compiling would.
// gangway-cpu-compile does that in a process of its own, and the result is cached on disk.
#pragma once

#include <atomic>
#include <memory>
#include <mutex>
#include <string>
#include <vector>

#include "libgomp-plugin/cpu/engine/context.h"

namespace gangway::runtime::cpu {

// Runs the context's group from `pc`, which starts a block.
// Returns the next instruction: one at or after the meeting point, or one for the scheduler.
using NativeCode = std::uint32_t (*)(Context* context, const Instruction* code, std::uint32_t pc);
inline constexpr const char* native_symbol = "gangway_native_code";

class NativeTier {
 public:
  // A sample stands for this many interpreted instructions.
  static constexpr std::uint32_t sample_length = 4096;

  NativeTier(std::string_view ptx, const Program& program);

  // Null while the function is interpreted.
  [[nodiscard]] NativeCode code(const Function& function) const {
    return entries_[index_of(function)].code.load(std::memory_order_acquire);
  }
  // May take as long as a compilation.
  void sample(const Function& function);
  [[nodiscard]] bool is_compiling() const { return compiling_ != 0; }

 private:
  struct CloseLibrary {
    void operator()(void* library) const;
  };
  struct Entry {
    std::atomic<NativeCode> code = nullptr;
    std::atomic<std::uint64_t> samples = 0;
    std::mutex mutex;
    std::unique_ptr<void, CloseLibrary> library;
  };

  [[nodiscard]] std::size_t index_of(const Function& function) const {
    return &function - program_.functions.data();
  }
  void install(std::size_t index, bool may_compile);

  std::string ptx_;
  const Program& program_;
  std::vector<Entry> entries_;
  std::atomic<unsigned> compiling_ = 0;  // threads
};

}  // namespace gangway::runtime::cpu
