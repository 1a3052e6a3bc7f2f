// SPDX-License-Identifier: GPL-3.0-or-later WITH GCC-exception-3.1
// A program that is ready to run: its instructions have handlers and its variables have addresses.
#pragma once

#include <string_view>

#include "libgomp-plugin/cpu/engine/native-tier.h"

namespace gangway::runtime::cpu {

// What a call takes of the stack besides its variables, so that endless recursion overflows it.
inline constexpr std::uint64_t call_bytes = 16;

class LoadedModule {
 public:
  explicit LoadedModule(std::string_view ptx);

  // Fills in the variables, which are to live in the zeroed memory at `data`.
  void place_data(DeviceAddress data);

  [[nodiscard]] const Program& program() const { return program_; }
  NativeTier& native_tier() { return native_tier_; }
  // Whether anything reads the rows Function::stack_base and stack_top.
  [[nodiscard]] bool uses_stack_pointers() const { return uses_stack_pointers_; }
  // Whether there is recursion or alloca.
  [[nodiscard]] bool stack_is_dynamic() const { return stack_is_dynamic_; }
  // The stack of each thread of `kernel`.  `reserved` is for recursion and alloca.
  [[nodiscard]] std::uint64_t stack_bytes(const Function& kernel, std::uint64_t reserved) const;

 private:
  void measure_stack(std::size_t index, std::vector<bool>& on_path);

  Program program_;
  NativeTier native_tier_;
  std::vector<std::optional<std::uint64_t>> stack_needs_;  // by function, with its callees
  bool stack_is_dynamic_ = false;
  bool uses_stack_pointers_ = false;
};

}  // namespace gangway::runtime::cpu
