// SPDX-License-Identifier: GPL-3.0-or-later WITH GCC-exception-3.1
#include "libgomp-plugin/cpu/copy.h"

#include <emmintrin.h>

#include <algorithm>
#include <cstring>

#include "libgomp-plugin/cpu/arena.h"
#include "libgomp-plugin/cpu/ptx/types.h"

namespace gangway::runtime::cpu {
namespace {

// The cores share a larger copy in pieces of this size.
constexpr std::size_t piece_bytes = std::size_t{1} << 20;

// An ordinary store would first fetch the line that it overwrites.
void copy_past_caches(std::byte* to, const std::byte* from, std::size_t bytes) {
  constexpr std::size_t step = sizeof(__m128i);
  std::size_t at = std::min(align_up(as_address(to), step) - as_address(to), bytes);
  std::memcpy(to, from, at);
#pragma GCC unroll 4
  for (; at + step <= bytes; at += step) {
    _mm_stream_si128(reinterpret_cast<__m128i*>(to + at),
                     _mm_loadu_si128(reinterpret_cast<const __m128i*>(from + at)));
  }
  std::memcpy(to + at, from + at, bytes - at);
  _mm_sfence();
}

}  // namespace

void copy_memory(Workers& workers, std::byte* to, const std::byte* from, std::size_t bytes,
                 bool if_different) {
  const auto copy = [&](std::size_t at, std::size_t length, auto move) {
    if (!if_different || std::memcmp(to + at, from + at, length) != 0)
      move(to + at, from + at, length);
  };
  if (bytes <= 2 * piece_bytes ||
      Extent{as_address(from), bytes}.overlaps({as_address(to), bytes})) {
    return copy(0, bytes, std::memmove);
  }
  std::atomic<std::size_t> unclaimed = 0;
  workers.run([&](Workers::Job& job) {
    job.recruit();
    for (std::size_t at = 0; (at = unclaimed.fetch_add(piece_bytes)) < bytes;) {
      const std::size_t length = std::min(piece_bytes, bytes - at);
      bytes > cached_bytes ? copy(at, length, copy_past_caches) : copy(at, length, std::memcpy);
    }
  });
}

}  // namespace gangway::runtime::cpu
