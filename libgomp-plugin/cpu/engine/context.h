// SPDX-License-Identifier: GPL-3.0-or-later WITH GCC-exception-3.1
// What a running instruction sees: its warp's registers and position, and the memories.
#pragma once

#include <array>
#include <cstring>
#include <string>
#include <type_traits>

#include "libgomp-plugin/cpu/ptx/program.h"
#include "libgomp-plugin/driver.h"

namespace gangway::runtime::cpu {

class Observer;
class TrafficCounter;
struct Launch;

template <class T>
using PerLane = std::array<T, warp_size>;

// An operand's values.  All lanes find a constant in lane 0.
struct Row {
  const std::byte* bytes = nullptr;
  unsigned lane_bits = 0;
};

// Of the addresses of a load or a store.  In the last two, all lanes are active.
enum class Pattern : std::uint32_t { unknown, same, consecutive };

// Native code reads and writes these fields by their offsets.
struct Context {
  std::byte* rows = nullptr;
  const std::byte* constants = nullptr;
  Mask active = 0;  // the lanes that run the instruction
  Mask live = 0;    // the lanes that exist and have not exited
  // Other lanes of the warp are ready to run from here, so the active ones stop to meet them.
  std::uint32_t meeting_point = 0;
  // Native code's group.  It can leave some lanes to wait at the meeting point, and then goes back
  // to the outer one when it has picked them up.
  Mask group = 0;
  Mask parked = 0;
  std::uint32_t outer_meeting_point = 0;
  // How many more backward branches the warp may take before the next warp has its turn.
  std::int32_t budget = 0;
  bool polled = false;  // in this turn, the warp may have looked for another thread's progress

  Pattern pattern = Pattern::unknown;  // what native code has found, while it calls a handler

  std::uint32_t interpreted = 0;  // instructions since the last sample

  std::uint64_t memory_base = 0;
  std::uint64_t memory_bytes = 0;  // in use when the launch began
  std::byte* shared = nullptr;
  std::uint64_t shared_bytes = 0;
  std::byte* stacks = nullptr;  // the warp's, one after another
  std::uint64_t stack_bytes = 0;
  // Native code accesses this much of the three by itself: all, or nothing if accesses are watched.
  std::uint64_t direct_memory_bytes = 0;
  std::uint64_t direct_shared_bytes = 0;
  std::uint64_t direct_stack_bytes = 0;
  std::uint32_t prefetches = 0;  // whether the data may be too large for the caches
  const std::byte* parameters = nullptr;

  const PerLane<std::uint32_t>* thread = nullptr;  // x, y and z
  // By Special, for those that are the same in all lanes.
  std::array<std::uint32_t, static_cast<std::size_t>(Special::lane)> specials{};

  const Launch* launch = nullptr;
  Observer* observer = nullptr;
  TrafficCounter* traffic = nullptr;

  std::uint32_t& special(Special which, unsigned axis = 0) {
    return specials[static_cast<unsigned>(which) + axis];
  }
  [[nodiscard]] unsigned warp() const { return specials[static_cast<unsigned>(Special::warp)]; }

  // A lane's number in its block.
  [[nodiscard]] unsigned thread_of(unsigned lane) const { return warp() * warp_size + lane; }

  [[nodiscard]] Row row(Operand operand) const {
    return operand.is_constant() ? Row{constants + operand.offset, 0}
                                 : Row{rows + operand.offset, warp_size - 1};
  }

  // Lets other threads run at the next backward branch.
  void poll() {
    polled = true;
    budget = 0;
  }
};

// A lane of a row; a bool is a bit of a predicate.
template <class T>
[[gnu::always_inline]] inline T get(const std::byte* row, unsigned lane) {
  if constexpr (std::is_same_v<T, bool>) {
    return (get<Mask>(row, 0) >> lane & 1) != 0;
  } else {
    T value;
    std::memcpy(&value, row + lane * sizeof(T), sizeof(T));
    return value;
  }
}

template <class T>
[[gnu::always_inline]] inline T get(Row row, unsigned lane) {
  return get<T>(row.bytes, lane & row.lane_bits);
}

template <class T>
[[gnu::always_inline]] inline void set(std::byte* row, unsigned lane, T value) {
  if constexpr (std::is_same_v<T, bool>) {
    set<Mask>(row, 0, (get<Mask>(row, 0) & ~bit(lane)) | Mask{value} << lane);
  } else {
    std::memcpy(row + lane * sizeof(T), &value, sizeof(T));
  }
}

// A lane of a row of any width, zero-extended.
inline std::uint64_t get_bits(const Context& context, Operand operand, unsigned lane) {
  const Row row = context.row(operand);
  if (operand.width == 8) return get<std::uint64_t>(row, lane);
  return operand.width == 4 ? get<std::uint32_t>(row, lane) : Mask{get<bool>(row, lane)};
}

inline void set_bits(std::byte* rows, Operand operand, unsigned lane, std::uint64_t bits) {
  std::byte* row = rows + operand.offset;
  if (operand.width == 8) return set(row, lane, bits);
  if (operand.width == 4) return set(row, lane, static_cast<std::uint32_t>(bits));
  set(row, lane, bits != 0);
}

// "file:line", or the kernel's name where the PTX gives no place.
std::string describe_place(const Launch& launch, std::uint32_t place);
// "gang 3, worker 0, lane 17", for a block's and a thread's linear numbers.
std::string describe_thread(const Launch& launch, std::uint64_t block, unsigned thread);
std::uint64_t block_number(const Context& context);
std::string hexadecimal(std::uint64_t value);

// Ends the launch with "file:line: gang, worker and lane: problem".
[[noreturn]] void fault(const Context& context, const Instruction& instruction, unsigned lane,
                        DriverError::Cause cause, const std::string& problem);

// Each gives null for an instruction that belongs to another, or that does not exist.
Handler arithmetic_handler(const Instruction& instruction);
Handler access_handler(const Instruction& instruction);
Handler thread_handler(const Instruction& instruction);

}  // namespace gangway::runtime::cpu
