// SPDX-License-Identifier: GPL-3.0-or-later WITH GCC-exception-3.1
#include "libgomp-plugin/cpu/check/memory-map.h"

#include <algorithm>

#include "libgomp-plugin/cpu/check/position.h"
#include "libgomp-plugin/cpu/ptx/types.h"
#include "libgomp-plugin/support/messages.h"

namespace gangway::runtime::cpu {
namespace {

// A margin is an eighth of its allocation within these limits, so that it catches a row too many.
constexpr std::size_t least_margin = 1024;
constexpr std::size_t most_margin = std::size_t{1} << 20;
// Freed memory beyond this much is used again, oldest first.
constexpr std::size_t most_freed_bytes = std::size_t{16} << 20;
// An address below this came from a null pointer.
constexpr DeviceAddress null_reach = 1 << 20;

std::size_t words_in(const Arena& arena) { return arena.capacity() / word_bytes; }

}  // namespace

MemoryMap::MemoryMap(Arena& arena)
    : arena_(arena),
      states_(words_in(arena) * sizeof(WordState)),
      histories_(words_in(arena) * sizeof(WordHistory)),
      shadow_{reinterpret_cast<WordState*>(states_.data()),
              reinterpret_cast<WordHistory*>(histories_.data())} {
  states_.prefer_huge_pages();
  histories_.prefer_huge_pages();
}

DeviceAddress MemoryMap::allocate(std::size_t bytes, bool pinned) {
  const std::size_t margin =
      align_up(std::clamp(bytes / 8, least_margin, most_margin), least_margin);
  const std::size_t total = std::max(bytes, bytes + 2 * margin);
  const std::lock_guard lock(mutex_);
  while (!freed_.empty() &&
         (freed_bytes_ > most_freed_bytes + allocations_[freed_.back()].extent.bytes ||
          total > arena_.free_bytes() / 2)) {
    reuse_oldest();
  }
  const DeviceAddress start = arena_.allocate(total);
  allocations_[start] = {{start + margin, bytes}, margin, pinned};
  shadow_.mark(start + margin - arena_.base(), bytes, pinned ? ready_word : valid_bits(whole_word));
  return start + margin;
}

void MemoryMap::release(DeviceAddress address) {
  const std::lock_guard lock(mutex_);
  Allocation* found = find_live(address);
  if (!found) return;
  found->freed = true;
  shadow_.mark(address - arena_.base(), found->extent.bytes, 0, ready_word);
  freed_.push_back(address - found->margin);
  freed_bytes_ += found->extent.bytes + 2 * found->margin;
}

void MemoryMap::lay_out(DeviceAddress address, std::span<const NamedExtent> objects) {
  const std::lock_guard lock(mutex_);
  Allocation* found = find_live(address);
  if (!found) return;
  std::vector<Extent> used{{found->extent.end(), 0}};
  for (const NamedExtent& object : objects) {
    if (!found->extent.contains(object.extent.address)) continue;
    found->objects.push_back(object);
    used.push_back(object.extent);
  }
  std::ranges::sort(used, {}, &Extent::address);
  for (const Extent& next : used) {
    if (address < next.address)
      shadow_.mark(address - arena_.base(), next.address - address, 0, ready_word);
    address = std::max(address, next.end());
  }
}

void MemoryMap::reuse_oldest() {
  const auto oldest = allocations_.extract(freed_.front());
  freed_.pop_front();
  freed_bytes_ -= oldest.mapped().extent.bytes + 2 * oldest.mapped().margin;
  // Fresh pages for the next allocation and its shadow would cost more than checking it.
  arena_.release(oldest.key(), Arena::Pages::keep);
}

void MemoryMap::written(DeviceAddress address, std::size_t bytes) {
  if (arena_.holds(address, bytes))
    shadow_.mark(address - arena_.base(), bytes, written_bits(whole_word));
}

void MemoryMap::copied(DeviceAddress to, DeviceAddress from, std::size_t bytes) {
  if (!arena_.holds(from, bytes) || is_pinned(from) || is_pinned(to)) return written(to, bytes);
  if (!arena_.holds(to, bytes)) return;
  const std::uint64_t source = from - arena_.base();
  for (std::size_t start = 0, end = 0; start < bytes; start = end) {
    const bool is_written = shadow_.is_written(source + start);
    while (end < bytes && shadow_.is_written(source + end) == is_written) ++end;
    shadow_.mark(to + start - arena_.base(), end - start, is_written ? written_bits(whole_word) : 0,
                 written_bits(whole_word));
  }
}

void MemoryMap::forget_histories() {
  histories_ = Mapping(histories_.size());
  histories_.prefer_huge_pages();
  shadow_.histories = reinterpret_cast<WordHistory*>(histories_.data());
}

MemoryMap::Allocation* MemoryMap::find(DeviceAddress address) {
  const auto after = allocations_.upper_bound(address);
  if (after == allocations_.begin()) return nullptr;
  Allocation& allocation = std::prev(after)->second;
  return address < allocation.extent.end() + allocation.margin ? &allocation : nullptr;
}

MemoryMap::Allocation* MemoryMap::find_live(DeviceAddress start) {
  Allocation* found = find(start);
  return found && !found->freed && found->extent.address == start ? found : nullptr;
}

bool MemoryMap::is_pinned(DeviceAddress address) {
  const std::lock_guard lock(mutex_);
  const Allocation* found = find(address);
  return found && found->pinned;
}

std::string MemoryMap::describe(const Extent& access) {
  const DeviceAddress address = access.address;
  if (address < null_reach) return "goes through a null pointer; is what it points to mapped?";
  if (address - arena_.base() >= arena_.capacity()) {
    return "is outside device memory; is it a host pointer that was never mapped?";
  }
  const std::lock_guard lock(mutex_);
  const Allocation* found = find(address);
  if (!found) return "is in no device allocation";
  const NamedExtent whole{found->extent,
                          concat("a device allocation of ", found->extent.bytes, " bytes")};
  return describe_position(access, found->objects.empty() ? std::span(&whole, 1) : found->objects) +
         (found->freed ? ", which has been freed" : "");
}

}  // namespace gangway::runtime::cpu
