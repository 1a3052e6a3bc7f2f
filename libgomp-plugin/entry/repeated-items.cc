// SPDX-License-Identifier: GPL-3.0-or-later WITH GCC-exception-3.1
#include "libgomp-plugin/entry/repeated-items.h"

#include <algorithm>
#include <array>
#include <memory_resource>
#include <tuple>
#include <utility>
#include <vector>

#include "libgomp-plugin/support/libgomp.h"
#include "libgomp-plugin/support/threads.h"

namespace gangway::runtime {
namespace {

constexpr std::uint16_t copies_in = 0x01;
constexpr std::uint16_t copies = 0x03;
constexpr std::uint16_t implicit = 0x60;
constexpr std::uint16_t use_device_ptr = 0x0e;
// A directive with no more than these needs no heap.
constexpr std::size_t usual_items = 128;

struct Item {
  std::uintptr_t start;
  std::uintptr_t end;
  std::size_t index;
};

// `alloc`, `to`, `from` or `tofrom`, with no modifier.
bool is_plain(std::uint16_t kind) {
  const unsigned modifiers = kind & 0xff & ~copies;
  return modifiers == 0 || modifiers == implicit;
}

// Each stands before those that it holds.
void list_items(const image::MapTables& tables, std::pmr::vector<Item>& items) {
  items.reserve(tables.count);
  for (std::size_t i = 0; i < tables.count; ++i) {
    const auto start = reinterpret_cast<std::uintptr_t>(tables.hosts[i]);
    if (libgomp::maps_members(tables.kinds[i]))
      i += tables.sizes[i];
    else if (is_plain(tables.kinds[i]) && start != 0 && tables.sizes[i] != 0)
      items.push_back({start, start + tables.sizes[i], i});
  }
  std::ranges::sort(items, {},
                    [](const Item& item) { return std::tuple(item.start, ~item.end, item.index); });
}

struct WantedPart {
  Item whole;
  Item part;
};

struct ThreadState {
  std::vector<std::uint16_t> kinds;
  // Those of the present directive, and of each data construct around it.
  std::vector<WantedPart> wanted;
  std::vector<std::vector<WantedPart>> wanted_later;
};

// Until the thread has wanted a part, it need not find its state for each directive.
constinit thread_local bool has_wanted_parts = false;
constinit thread_local bool opens_data = false;

}  // namespace

const std::uint16_t* merge_repeated_items(const image::MapTables& tables) {
  std::array<std::byte, usual_items * sizeof(Item)> room;  // NOLINT(*-member-init)
  std::pmr::monotonic_buffer_resource memory(room.data(), room.size());
  std::pmr::vector<Item> items(&memory);
  list_items(tables, items);
  std::vector<std::uint16_t> kinds;
  const Item* whole = nullptr;
  for (const Item& item : items) {
    if (whole == nullptr || item.end > whole->end) {
      whole = &item;
      continue;
    }
    const std::uint16_t own = tables.kinds[item.index] & copies;
    const std::uint16_t wholes = tables.kinds[whole->index];
    // The rest of the whole must not come back unset.
    const bool is_harmless = (wholes & copies_in) != 0 || (own & ~wholes & ~copies_in) == 0 ||
                             (item.start == whole->start && item.end == whole->end);
    if (item.index < whole->index || !is_harmless) continue;
    if (kinds.empty()) kinds.assign(tables.kinds, tables.kinds + tables.count);
    if ((own & ~wholes & ~copies_in) != 0) {
      of_this_thread<ThreadState>().wanted.push_back({*whole, item});
      has_wanted_parts = true;
    }
    kinds[whole->index] |= own;
    kinds[item.index] = use_device_ptr;
  }
  if (kinds.empty()) return tables.kinds;
  return (of_this_thread<ThreadState>().kinds = std::move(kinds)).data();
}

void follow_data_constructs(unsigned flags) {
  const bool has_opened = std::exchange(opens_data, (flags & image::directive_opens_data) != 0);
  if (!has_wanted_parts) return;
  auto& state = of_this_thread<ThreadState>();
  if (has_opened) state.wanted_later.push_back(std::move(state.wanted));
  state.wanted.clear();
  if ((flags & image::directive_closes_data) == 0 || state.wanted_later.empty()) return;
  state.wanted = std::move(state.wanted_later.back());
  state.wanted_later.pop_back();
}

std::vector<std::span<std::byte>> wanted_parts(std::span<std::byte> download) {
  if (!has_wanted_parts) return {};
  const auto start = reinterpret_cast<std::uintptr_t>(download.data());
  std::vector<std::span<std::byte>> parts;
  for (const auto& [whole, part] : of_this_thread<ThreadState>().wanted)
    if (whole.start == start && whole.end == start + download.size())
      parts.push_back(download.subspan(part.start - start, part.end - part.start));
  return parts;
}

}  // namespace gangway::runtime
