// SPDX-License-Identifier: GPL-3.0-or-later WITH GCC-exception-3.1
#include "libgomp-plugin/cpu/engine/traffic.h"

#include <algorithm>
#include <map>
#include <mutex>
#include <span>

#include "libgomp-plugin/cpu/engine/launch.h"

namespace gangway::runtime::cpu {
namespace {

constexpr unsigned sector_bytes = 32;
constexpr unsigned bank_bytes = 4;
constexpr unsigned bank_count = 32;

struct Totals {
  std::mutex mutex;
  std::map<std::pair<std::string, std::uint32_t>, Traffic> by_line;
};

Totals& totals() {
  // Never destroyed: the profile is written as the process ends.
  static Totals& instance = *new Totals;
  return instance;
}

// The different values of address / unit among some lanes.
class Units {
 public:
  Units(const WarpAddresses& addresses, Mask lanes, unsigned unit) {
    for (const unsigned lane : Bits{lanes}) values_[count_++] = addresses[lane] / unit;
    std::sort(values_.data(), values_.data() + count_);
    count_ = std::unique(values_.data(), values_.data() + count_) - values_.data();
  }
  [[nodiscard]] std::span<const std::uint64_t> values() const { return {values_.data(), count_}; }

 private:
  PerLane<std::uint64_t> values_{};
  std::size_t count_ = 0;
};

// The passes beyond the first.  Wide accesses are served half or a quarter of a warp at a time.
unsigned bank_conflicts(const WarpAddresses& addresses, Mask lanes, unsigned bytes) {
  const unsigned unit = std::max(bytes, bank_bytes);
  const unsigned together = bank_count * bank_bytes / unit;
  unsigned conflicts = 0;
  for (unsigned first = 0; first < warp_size; first += together) {
    const Units units(addresses, lanes & first_bits(together) << first, unit);
    std::array<unsigned, bank_count> demands{};
    for (const std::uint64_t value : units.values()) ++demands[value % together];
    conflicts += std::max(*std::ranges::max_element(demands), 1U) - 1;
  }
  return conflicts;
}

}  // namespace

void TrafficCounter::count(const Context& context, const Instruction& instruction,
                           const WarpAddresses& addresses) {
  Mask global = 0;
  Mask shared = 0;
  for (const unsigned lane : Bits{context.active}) {
    const Space space = space_of(instruction, addresses[lane]);
    if (space == Space::global) global |= bit(lane);
    if (space == Space::shared) shared |= bit(lane);
  }
  if (by_place_.size() <= instruction.place) by_place_.resize(instruction.place + 1);
  Traffic& traffic = by_place_[instruction.place];
  const unsigned bytes = access_bytes(instruction);
  if (global != 0) {
    const std::size_t wanted = Units(addresses, global, bytes).values().size() * bytes;
    ++traffic.global_requests;
    traffic.transactions += Units(addresses, global, sector_bytes).values().size();
    traffic.least_transactions += align_up(wanted, sector_bytes) / sector_bytes;
  }
  if (shared != 0) {
    ++traffic.shared_requests;
    traffic.bank_conflicts += bank_conflicts(addresses, shared, bytes);
  }
}

void TrafficCounter::submit(const Launch& launch, std::uint64_t block) {
  const std::uint64_t weight = std::min(traffic_sample_period, launch.geometry.gangs() - block);
  const std::lock_guard lock(totals().mutex);
  for (std::size_t index = 0; index < by_place_.size(); ++index) {
    const Traffic& counted = by_place_[index];
    const Place& place = launch.module.program().places[index];
    if (place.file.empty() || counted.global_requests + counted.shared_requests == 0) continue;
    Traffic& total = totals().by_line[{place.file, place.line}];
    for (const auto field :
         {&Traffic::global_requests, &Traffic::transactions, &Traffic::least_transactions,
          &Traffic::shared_requests, &Traffic::bank_conflicts}) {
      total.*field += weight * counted.*field;
    }
  }
  by_place_.clear();
}

std::vector<LineTraffic> traffic_totals() {
  const std::lock_guard lock(totals().mutex);
  std::vector<LineTraffic> lines;
  for (const auto& [line, traffic] : totals().by_line)
    lines.push_back({line.first, line.second, traffic});
  return lines;
}

}  // namespace gangway::runtime::cpu
