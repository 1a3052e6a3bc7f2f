// SPDX-License-Identifier: GPL-3.0-or-later WITH GCC-exception-3.1
// What the checker remembers about each 4-byte word of device and shared memory.
#pragma once

#include <atomic>
#include <bit>
#include <cstdint>

namespace gangway::runtime::cpu {

inline constexpr unsigned word_bytes = 4;

// A bit for each byte of a word.
inline constexpr unsigned whole_word = 0xf;

// The low half says which bytes have been written, and the high half which belong to an object.
using WordState = std::atomic<std::uint8_t>;
constexpr unsigned written_bits(unsigned bytes) { return bytes; }
constexpr unsigned valid_bits(unsigned bytes) { return bytes << word_bytes; }
inline constexpr unsigned ready_word = written_bits(whole_word) | valid_bits(whole_word);

// One access to a word.
struct Stamp {
  // When it was, and in which block: see Timeline.  0 for no access.
  std::uint32_t interval;
  std::uint32_t thread : 10;
  std::uint32_t bytes : 4;
  std::uint32_t writes : 1;
  std::uint32_t atomic : 1;
  std::uint32_t place : 16;
};

// These two work on all of a stamp's bits at once.
inline bool is_same_turn(Stamp a, Stamp b) {
  const auto turn = std::bit_cast<std::uint64_t>(Stamp{UINT32_MAX, 1023, 0, 0, 0, 0});
  return ((std::bit_cast<std::uint64_t>(a) ^ std::bit_cast<std::uint64_t>(b)) & turn) == 0;
}
inline Stamp of_lane(Stamp first, unsigned lane) {
  const auto next = std::bit_cast<std::uint64_t>(Stamp{0, 1, 0, 0, 0, 0});
  return std::bit_cast<Stamp>(std::bit_cast<std::uint64_t>(first) + lane * next);
}

// Two accesses of the current launch with which a later one may race.  Forgetting the others can
// hide a race, but never invents one.  Cores update a word's history without a lock, for the same
// reason.
struct WordHistory {
  std::atomic<Stamp> write;  // or a second read, as long as nothing has written the word
  std::atomic<Stamp> read;
};

struct Shadow {
  WordState* states = nullptr;
  WordHistory* histories = nullptr;

  // Changes the state of a range of bytes.  Each of `set` and `cleared` is `written_bits` or
  // `valid_bits` of `whole_word`, or both, or 0.
  void mark(std::uint64_t offset, std::uint64_t bytes, unsigned set, unsigned cleared = 0) const;
  [[nodiscard]] bool is_written(std::uint64_t offset) const {
    return (states[offset / word_bytes] >> offset % word_bytes & 1) != 0;
  }
};

}  // namespace gangway::runtime::cpu
