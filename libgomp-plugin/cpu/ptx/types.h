// SPDX-License-Identifier: GPL-3.0-or-later WITH GCC-exception-3.1
// PTX's types, state spaces and fixed sizes.
#pragma once

#include <bit>
#include <cstdint>
#include <optional>
#include <string_view>

namespace gangway::runtime::cpu {

inline constexpr unsigned warp_size = 32;
inline constexpr unsigned max_block_threads = 1024;
inline constexpr unsigned max_block_warps = max_block_threads / warp_size;

// One bit for each lane of a warp, or for each warp of a block.
using Mask = std::uint32_t;
inline constexpr Mask all_lanes = ~Mask{0};

constexpr Mask bit(unsigned index) { return Mask{1} << index; }
constexpr Mask first_bits(unsigned count) { return count >= 32 ? all_lanes : bit(count) - 1; }
constexpr unsigned lowest(Mask mask) { return std::countr_zero(mask); }

// The indices of a mask's set bits, for a range-based `for`.
struct Bits {
  Mask rest;

  [[nodiscard]] Bits begin() const { return *this; }
  [[nodiscard]] static Bits end() { return {0}; }
  unsigned operator*() const { return lowest(rest); }
  void operator++() { rest &= rest - 1; }
  bool operator==(const Bits&) const = default;
};

// The untyped .bN count as unsigned.
enum class Type : std::uint8_t { pred, u8, s8, u16, s16, u32, s32, u64, s64, f16, f32, f64 };

enum class Space : std::uint8_t { reg, generic, global, constant, shared, local, param };

constexpr bool is_float(Type type) { return type >= Type::f16; }

constexpr bool is_signed(Type type) {
  return type == Type::s8 || type == Type::s16 || type == Type::s32 || type == Type::s64;
}

constexpr unsigned size_of(Type type) {
  switch (type) {
    case Type::pred: return 0;
    case Type::u8:
    case Type::s8: return 1;
    case Type::u16:
    case Type::s16:
    case Type::f16: return 2;
    case Type::u32:
    case Type::s32:
    case Type::f32: return 4;
    default: return 8;
  }
}

constexpr Type integer_type(unsigned bytes, bool with_sign = false) {
  return static_cast<Type>(1 + 2 * std::countr_zero(bytes) + (with_sign ? 1 : 0));
}

// `alignment` is a power of two.
constexpr std::uint64_t align_up(std::uint64_t value, std::uint64_t alignment) {
  return (value + alignment - 1) & ~(alignment - 1);
}

std::optional<Type> type_named(std::string_view name);
std::optional<Space> space_named(std::string_view name);

}  // namespace gangway::runtime::cpu
