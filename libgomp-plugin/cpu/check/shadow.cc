// SPDX-License-Identifier: GPL-3.0-or-later WITH GCC-exception-3.1
#include "libgomp-plugin/cpu/check/shadow.h"

#include <algorithm>
#include <cstring>

#include "libgomp-plugin/cpu/ptx/types.h"

namespace gangway::runtime::cpu {

void Shadow::mark(std::uint64_t offset, std::uint64_t bytes, unsigned set, unsigned cleared) const {
  const std::uint64_t end = offset + bytes;
  const auto mark_part = [&](std::uint64_t from, std::uint64_t to) {
    if (from == to) return;
    const unsigned part = first_bits(to - from) << from % word_bytes;
    const unsigned both = written_bits(part) | valid_bits(part);
    states[from / word_bytes] &= ~(cleared & both);
    states[from / word_bytes] |= set & both;
  };
  const std::uint64_t first = std::min(align_up(offset, word_bytes), end);
  const std::uint64_t last = std::max(end - end % word_bytes, first);
  mark_part(offset, first);
  // No kernel may be using these words, so they need no atomics.
  auto* const whole = reinterpret_cast<std::byte*>(states + first / word_bytes);
  const std::uint64_t words = (last - first) / word_bytes;
  constexpr std::uint64_t in_each_byte = UINT64_MAX / 0xff;
  for (std::uint64_t at = 0; at < words; at += sizeof(std::uint64_t)) {
    const auto change = [&](std::size_t length) {
      std::uint64_t eight = 0;
      std::memcpy(&eight, whole + at, length);
      eight = (eight & ~(cleared * in_each_byte)) | set * in_each_byte;
      std::memcpy(whole + at, &eight, length);
    };
    words - at >= sizeof(std::uint64_t) ? change(sizeof(std::uint64_t)) : change(words - at);
  }
  mark_part(last, end);
}

}  // namespace gangway::runtime::cpu
