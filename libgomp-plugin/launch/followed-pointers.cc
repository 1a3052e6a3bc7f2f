// SPDX-License-Identifier: GPL-3.0-or-later WITH GCC-exception-3.1
#include "libgomp-plugin/launch/followed-pointers.h"

#include <algorithm>

namespace gangway::runtime {
namespace {

// One copy covers this much on each side of a field, for the regions that follow its neighbours.
constexpr std::size_t window_bytes = 2048;
constexpr std::size_t most_remembered = 4096;
// In chained launches.
constexpr int cost_of_look = 2;
constexpr int most_credit = 32;
constexpr unsigned refusals_before_retry = 1024;

}  // namespace

bool FollowedPointers::stay_on_device(Lane& lane, Region& region, std::span<const Word> slots) {
  const std::vector<image::PointerField>& fields = region.description().reach.fields;
  if (fields.empty()) return true;
  Extent fetched;
  for (const image::PointerField& field : fields) {
    const DeviceAddress address = slots[field.slot] + field.offset;
    const auto has_passed = [&] { return std::ranges::binary_search(checked_, address); };
    if (!has_passed() && !fetched.contains(address) && can_afford_a_look())
      fetched = look_around(address, lane, region.site());
    if (!has_passed()) return false;
  }
  credit_ = std::min(credit_ + 1, most_credit);
  return true;
}

bool FollowedPointers::can_afford_a_look() {
  if (credit_ < -most_credit && ++refusals_ % refusals_before_retry != 0) return false;
  credit_ = std::max(credit_, -most_credit) - cost_of_look;
  return true;
}

// Returns what it has fetched.
Extent FollowedPointers::look_around(DeviceAddress field, Lane& lane, const Site& site) {
  MemoryPool& pool = lane.resources().pool;
  const std::optional<MemoryPool::Block> block = pool.find(field);
  if (!block || field % sizeof(Word) != 0 || !block->extent.contains({field, sizeof(Word)}))
    return {};
  const DeviceAddress start = std::max(block->extent.address, field - window_bytes);
  const DeviceAddress end = std::min(block->extent.end(), field + window_bytes);
  std::vector<Word> words((end - start) / sizeof(Word));
  const Extent window{start, words.size() * sizeof(Word)};
  lane.copy({Direction::to_host, window, reinterpret_cast<std::byte*>(words.data())}, &site);

  if (checked_.size() > most_remembered) forget();
  const auto known = std::ssize(checked_);
  const MemoryPool::Finder find(pool);
  for (DeviceAddress address = start; const Word word : words) {
    if (word == 0 || find(word) != nullptr) checked_.push_back(address);
    address += sizeof(Word);
  }
  std::ranges::inplace_merge(checked_, checked_.begin() + known);
  return window;
}

}  // namespace gangway::runtime
