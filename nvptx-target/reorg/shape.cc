// SPDX-License-Identifier: GPL-3.0-or-later
#include "nvptx-target/reorg/shape.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <set>

#include "nvptx-target/cost-model.h"
#include "nvptx-target/ir/edit.h"

namespace gangway::reorg {
namespace {

using namespace ir;
using analysis::Loop;
using analysis::LoopTraffic;
using Access = LoopTraffic::Access;

double weight(const Access& access) { return std::pow(cost::loop_weight, access.depth); }

bool is_load(const Access& access) { return access.instruction->op == Op::load; }

// How many loads a thread saves for each further iteration along a dimension that it runs.
double reuse(const LoopTraffic& traffic, std::size_t dimension) {
  std::set<std::pair<const Value*, analysis::Polynomial>> loaded;
  for (const Access& access : traffic.accesses())
    if (is_load(access)) loaded.emplace(access.address.base, access.address.offset);
  double sum = 0;
  for (const Access& access : traffic.accesses())
    if (const auto& stride = access.strides[dimension];
        is_load(access) && stride &&
        loaded.contains({access.address.base, access.address.offset + *stride}))
      sum += weight(access);
  return sum;
}

// The most copies of the body that registers and the instruction cache have room for.
unsigned affordable_copies(const Loop& loop, const LoopTraffic& traffic) {
  std::size_t size = 1;
  for (const Value* value : loop.instructions()) size += cost::size_of(*value);
  std::size_t words = 1;
  for (const Access& access : traffic.accesses())
    if (is_load(access)) words += (analysis::bytes_accessed(*access.instruction) + 3) / 4;
  return std::bit_floor(std::max<std::size_t>(
      std::min(cost::max_jammed_size / size, 2 * cost::max_jammed_load_words / words), 1));
}

}  // namespace

// A scattered store costs more than a load, which the cache may serve.
double scatter(const LoopTraffic& traffic, std::size_t dimension) {
  double sum = 0;
  for (const Access& access : traffic.accesses()) {
    const double factor = is_load(access) ? 1 : 1.5;
    if (access.is_contiguous_in(dimension))
      sum -= weight(access) * factor;
    else if (access.varies_in(dimension))
      sum += weight(access) * factor * 2;
  }
  return sum;
}

std::size_t lane_dimension(const Loop& loop, const LoopTraffic& traffic) {
  std::size_t best = 0;
  for (std::size_t d = 1; d < dimensions_of(*loop.counted()).size(); d++)
    if (scatter(traffic, d) <= scatter(traffic, best)) best = d;
  return best;
}

unsigned Shape::threads() const {
  unsigned product = 1;
  for (const Side& side : sides) product *= side.threads;
  return product;
}

unsigned Shape::copies() const {
  unsigned product = 1;
  for (const Side& side : sides) product *= side.copies;
  return product;
}

unsigned streaming_copies(const Loop& loop, const LoopTraffic& traffic) {
  if (!loop.children.empty()) return 1;
  std::size_t bytes = 1;
  for (const Access& access : traffic.accesses())
    if (is_load(access) && access.varies) bytes += analysis::bytes_accessed(*access.instruction);
  const unsigned wanted = std::bit_ceil(cost::bytes_in_flight / bytes);
  return std::min({wanted, cost::max_streaming_copies, affordable_copies(loop, traffic)});
}

Shape choose_shape(const Loop& loop, const LoopTraffic& traffic, unsigned block_threads) {
  Shape shape;
  for (std::size_t d = dimensions_of(*loop.counted()).size(); d-- > 0;) shape.sides.push_back({d});
  const auto lanes =
      std::ranges::find(shape.sides, lane_dimension(loop, traffic), &Shape::Side::dimension);
  std::rotate(shape.sides.begin(), lanes, lanes + 1);
  const auto can_jam = [&](const Shape::Side& side) {
    return traffic.jammable() >> side.dimension & 1;
  };
  Shape::Side& first = shape.sides.front();

  if (shape.sides.size() == 1) {
    first.threads = std::has_single_bit(block_threads) ? block_threads : cost::warp_size;
    if (can_jam(first)) first.copies = streaming_copies(loop, traffic);
    return shape;
  }

  // The outermost dimension's neighbours are the least likely to be in the cache.
  unsigned room = affordable_copies(loop, traffic);
  for (auto side = shape.sides.rbegin(); &*side != &first; ++side) {
    if (!can_jam(*side) || reuse(traffic, side->dimension) == 0) continue;
    side->copies = std::min(room, shape.copies() == 1 ? cost::max_reusing_copies : 2);
    room /= side->copies;
  }
  if (shape.copies() == 1 && can_jam(shape.sides[1]))
    shape.sides[1].copies = streaming_copies(loop, traffic);
  return shape;
}

}  // namespace gangway::reorg
