// SPDX-License-Identifier: GPL-3.0-or-later WITH GCC-exception-3.1
#include "libgomp-plugin/cpu/check/shadow.h"

#include <algorithm>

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
  for (WordState *state = states + first / word_bytes, *stop = states + last / word_bytes;
       state != stop; ++state) {
    state->store((state->load(std::memory_order_relaxed) & ~cleared) | set,
                 std::memory_order_relaxed);
  }
  mark_part(last, end);
}

}  // namespace gangway::runtime::cpu
