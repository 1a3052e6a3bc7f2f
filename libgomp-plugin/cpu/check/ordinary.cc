// SPDX-License-Identifier: GPL-3.0-or-later WITH GCC-exception-3.1
#include "libgomp-plugin/cpu/check/ordinary.h"

namespace gangway::runtime::cpu {
namespace {

constexpr auto relaxed = std::memory_order_relaxed;

// The following blocks usually go on through the same arrays.
void prefetch(const WatchedMemory& memory, std::uint64_t offset, unsigned bytes, bool histories) {
  constexpr unsigned distance = 8192;
  constexpr unsigned line_bytes = 64;
  if (memory.bytes - offset < distance + bytes) return;
  offset += distance;
  __builtin_prefetch(memory.shadow.states + offset / word_bytes);
  for (unsigned at = 0; at < bytes; at += line_bytes) __builtin_prefetch(memory.data + offset + at);
  for (unsigned at = 0; histories && at < bytes;
       at += line_bytes * word_bytes / sizeof(WordHistory)) {
    __builtin_prefetch(memory.shadow.histories + (offset + at) / word_bytes);
  }
}

// Whether the words at `offset` may be read, or else may be written and now count as that.
template <unsigned words, bool writes>
bool admit(const Shadow& shadow, std::uint64_t offset) {
  WordState* const states = shadow.states + offset / word_bytes;
  using Piece = std::conditional_t<words % 8 == 0, std::uint64_t, std::uint8_t>;
  constexpr Piece in_each_byte = static_cast<Piece>(~Piece{0}) / 0xff;
  constexpr Piece valid = in_each_byte * valid_bits(whole_word);
  Piece in_all = ~Piece{0};
  for (unsigned i = 0; i < words / sizeof(Piece); ++i)
    in_all &= get<Piece>(reinterpret_cast<std::byte*>(states), i);
  if (in_all == in_each_byte * ready_word) return true;
  if (!writes || (in_all & valid) != valid) return false;
  std::memset(static_cast<void*>(states), ready_word, words);
  return true;
}

template <class Element, bool writes>
[[gnu::always_inline]] inline bool record(const WatchedMemory& memory, std::uint64_t offset,
                                          Stamp stamp, Row values, unsigned lane) {
  WordHistory& history = memory.shadow.histories[offset / word_bytes];
  const Stamp write = history.write.load(relaxed);
  const Stamp read = history.read.load(relaxed);
  const auto is_foreign = [&](Stamp other) {
    return other.interval >= memory.oldest && !is_same_turn(other, stamp);
  };
  if constexpr (writes) {
    if (is_foreign(write) || is_foreign(read)) return false;
    if (store_early(memory.data + offset, get<Element>(values, lane))) {
      history.write.store(stamp, std::memory_order_release);
    }
  } else {
    if (write.interval >= memory.oldest && write.writes != 0) {
      if (is_foreign(write)) return false;
    } else if (is_foreign(read)) {
      history.write.store(read, relaxed);
    }
    history.read.store(stamp, relaxed);
  }
  return true;
}

template <class Element, bool writes>
Mask pass(const WatchedMemory& watched, const Context& context, const Instruction& instruction,
          const WarpAddresses& addresses, Mask lanes, Stamp stamp) {
  constexpr unsigned size = sizeof(Element);
  // No store can change a copy, so it stays in registers.
  const WatchedMemory memory = watched;
  const bool read_only = instruction.ordering == Ordering::read_only;
  const Row values = context.row(instruction.sources[1]);
  const auto is_inside = [&](std::uint64_t offset, unsigned bytes) {
    return Extent{0, memory.bytes}.contains({offset, bytes}) && offset % size == 0;
  };
  if (context.pattern == Pattern::consecutive) {
    const std::uint64_t first = addresses[0] - memory.start;
    if (!is_inside(first, warp_size * size) ||
        !admit<warp_size * size / word_bytes, writes>(memory.shadow, first))
      return lanes;
    if (context.prefetches != 0) prefetch(memory, first, warp_size * size, !read_only);
    for (unsigned lane = 0; lane < warp_size && !read_only; ++lane) {
      if (!record<Element, writes>(memory, first + std::uint64_t{lane} * size, of_lane(stamp, lane),
                                   values, lane))
        return all_lanes << lane;
    }
    return 0;
  }
  for (; lanes != 0; lanes &= lanes - 1) {
    const unsigned lane = lowest(lanes);
    const std::uint64_t offset = addresses[lane] - memory.start;
    if (!is_inside(offset, size) || !admit<size / word_bytes, writes>(memory.shadow, offset)) break;
    if (!read_only && !record<Element, writes>(memory, offset, of_lane(stamp, lane), values, lane))
      break;
  }
  return lanes;
}

}  // namespace

Mask pass_ordinary(const WatchedMemory& memory, const Context& context,
                   const Instruction& instruction, const WarpAddresses& addresses, Mask lanes,
                   Stamp stamp) {
  const unsigned size = size_of(instruction.type);
  if (stamp.atomic != 0 || instruction.count != 1 || size < word_bytes) return lanes;
  stamp.bytes = whole_word;
  const auto way = stamp.writes != 0
                       ? (size == 4 ? pass<std::uint32_t, true> : pass<std::uint64_t, true>)
                       : (size == 4 ? pass<std::uint32_t, false> : pass<std::uint64_t, false>);
  return way(memory, context, instruction, addresses, lanes, stamp);
}

}  // namespace gangway::runtime::cpu
