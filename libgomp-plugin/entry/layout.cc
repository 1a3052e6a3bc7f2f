// SPDX-License-Identifier: GPL-3.0-or-later WITH GCC-exception-3.1
#include "libgomp-plugin/entry/layout.h"

#include <algorithm>
#include <utility>

#include "libgomp-plugin/entry/process.h"
#include "libgomp-plugin/support/libgomp.h"
#include "libgomp-plugin/support/messages.h"
#include "libgomp-plugin/support/threads.h"

namespace gangway::runtime {
namespace {

// A gap is an eighth of its object within these limits, so that it catches a row too many.  libgomp
// would join the uploads on both sides of a smaller one.
constexpr std::size_t least_gap = 4096;
constexpr std::size_t most_gap = std::size_t{1} << 20;
// Both are powers of two.  The host fallback puts firstprivate variables on its stack.
constexpr unsigned most_alignment = 26;
constexpr unsigned most_firstprivate_alignment = 14;

// The least power of two that leaves a gap after an object, if it and the next are aligned to that.
unsigned alignment_for_gap(std::size_t bytes) {
  const std::size_t gap = std::clamp(bytes / 8, least_gap, most_gap);
  unsigned power = 0;
  while (power < most_alignment && -bytes % (std::size_t{1} << power) < gap) ++power;
  return power;
}

}  // namespace

Layout& Layout::begin(const image::MapTables& tables, const Site* site) {
  Layout& layout = of_this_thread<Layout>() = {};
  layout.site_ = site;
  std::string_view names = tables.names;
  for (std::size_t i = 0; i < tables.count; ++i) {
    const std::string_view name = names.substr(0, names.find(','));
    names.remove_prefix(std::min(name.size() + 1, names.size()));
    layout.entries_.push_back(
        {tables.hosts[i], tables.sizes[i], tables.kinds[i], std::string(name)});
  }
  layout.spread_out();
  return layout;
}

void Layout::spread_out() {
  unsigned for_previous = 0;
  for (const Entry& entry : entries_) {
    std::uint16_t& kind = kinds_.emplace_back(entry.kind);
    const bool is_private = libgomp::is_firstprivate(kind);
    const bool has_size = is_private || libgomp::maps_data(kind);
    if (!entry.host || !(has_size || libgomp::maps_pointer(kind) || libgomp::maps_members(kind)))
      continue;
    const unsigned own = alignment_for_gap(has_size ? entry.bytes : sizeof(void*));
    const unsigned wanted = std::min(std::max(own, std::exchange(for_previous, own)),
                                     is_private ? most_firstprivate_alignment : most_alignment);
    kind = libgomp::aligned_to(kind, wanted);
  }
}

void Layout::note_block(unsigned ordinal, const Extent& block) {
  ordinal_ = ordinal;
  blocks_.push_back(block);
}

NamedExtent Layout::object(const std::string& name, const Extent& extent) const {
  return {extent,
          concat(name.empty() ? "data" : concat("'", name, "'"), " (", extent.bytes,
                 extent.bytes == 1 ? " byte" : " bytes", ", mapped at ", Site::name(site_), ")")};
}

// Nothing unless all of them are found.  What libgomp cannot look up, it has uploaded: firstprivate
// variables, pointers and the region's arguments.
std::optional<std::vector<NamedExtent>> Layout::find_objects() const {
  std::vector<NamedExtent> objects;
  for (const Entry& entry : entries_) {
    if (!entry.host || entry.bytes == 0 || !libgomp::maps_data(entry.kind)) continue;
    const void* address = libgomp::translate(ordinal_, entry.host);
    if (address == entry.host) return std::nullopt;
    objects.push_back(object(entry.name, {as_address(address), entry.bytes}));
  }
  for (const auto& [to, from] : uploads_) {
    if (std::ranges::any_of(
            objects, [&to = to](const NamedExtent& known) { return known.extent.contains(to); }))
      continue;
    const auto entry = std::ranges::find(entries_, from, &Entry::host);
    objects.push_back(object(entry == entries_.end() ? "" : entry->name, to));
  }
  return objects;
}

void Layout::tell_device() const {
  const auto objects = blocks_.empty() ? std::nullopt : find_objects();
  if (!objects) return;
  for (const Extent& block : blocks_) {
    Process::instance().device(ordinal_).resources().device->lay_out(block.address, *objects);
  }
}

}  // namespace gangway::runtime
