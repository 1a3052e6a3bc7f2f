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

// Whether an inner loop slides over what neighbouring iterations read too, as a filter does.
bool has_sliding_window(const Loop& loop, const LoopTraffic& traffic, std::size_t dimension) {
  return std::ranges::any_of(traffic.accesses(), [&](const Access& access) {
    const auto slides = [&](const Value* atom) {
      if (atom->op != Op::index || atom->block() == loop.header) return false;
      const auto stride = access.address.offset.coefficient_of(atom).as_constant();
      return stride && std::abs(*stride) == std::abs(access.strides[dimension]->constant_term());
    };
    return is_load(access) && access.is_contiguous_in(dimension) &&
           std::ranges::any_of(access.address.offset.atoms(), slides);
  });
}

// The most copies of the body along some dimensions that registers and the instruction cache have
// room for.  What the copies share is there only once.
unsigned affordable_copies(const Loop& loop, const LoopTraffic& traffic,
                           LoopTraffic::Dimensions along = ~0ULL) {
  std::size_t size = 1;
  std::size_t words = 1;
  for (const Value* value : loop.instructions()) {
    if (!(traffic.varies(value) & along)) continue;
    size += cost::size_of(*value);
    if (value->op == Op::load) words += (bytes_of(value->type) + 3) / 4;
  }
  return std::bit_floor(std::max<std::size_t>(
      std::min(cost::max_jammed_size / size, 2 * cost::max_jammed_load_words / words), 1));
}

// How many iterations a thread should run at once just to keep memory busy.
unsigned streaming_copies(const Loop& loop, const LoopTraffic& traffic) {
  if (!loop.children.empty()) return 1;
  std::size_t bytes = 1;
  for (const Access& access : traffic.accesses())
    if (is_load(access) && access.varies) bytes += analysis::bytes_accessed(*access.instruction);
  const unsigned wanted = std::bit_ceil(cost::bytes_in_flight / bytes);
  return std::min({wanted, cost::max_streaming_copies, affordable_copies(loop, traffic)});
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

unsigned vector_loop_copies(const Loop& loop, const LoopTraffic& traffic, unsigned vector_length) {
  const unsigned streaming = streaming_copies(loop, traffic);
  if (vector_length < cost::warp_size) return std::min(streaming, cost::max_narrow_copies);
  const std::optional<std::int64_t> layers =
      layers_apart(dimensions_of(*loop.counted()), vector_length);
  if (!layers || loop.counted()->operands().size() == 3) return streaming;
  // Such copies share all that does not depend on the first dimension, which saves more than the
  // loads in flight cost.
  const Value* depth = loop.counted()->operand(2);
  const unsigned rounds = depth->is_constant() ? std::bit_ceil(unsigned_value(*depth) / *layers)
                                               : cost::max_streaming_copies;
  const unsigned sharing = reuse(traffic, 0) > 0 ? 2 * affordable_copies(loop, traffic, 1) : 1;
  return std::min({std::max(streaming, sharing), rounds, cost::max_streaming_copies});
}

std::optional<std::int64_t> layers_apart(const std::vector<Dimension>& dimensions,
                                         unsigned distance) {
  std::uint64_t layer = 1;
  for (std::size_t d = 1; d < dimensions.size() && layer != 0; d++)
    layer *= dimensions[d].trips->is_constant()
                 ? std::min<std::uint64_t>(unsigned_value(*dimensions[d].trips), distance + 1)
                 : 0;
  return layer != 0 && distance % layer == 0 ? std::optional<std::int64_t>(distance / layer)
                                             : std::nullopt;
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
    first.has_runs = has_sliding_window(loop, traffic, first.dimension);
    if (can_jam(first))
      first.copies = first.has_runs
                         ? std::min(affordable_copies(loop, traffic), cost::max_streaming_copies)
                         : streaming_copies(loop, traffic);
    return shape;
  }

  // The outermost dimension's neighbours are the least likely to be in the cache.
  std::vector<Shape::Side*> reusing;
  for (auto side = shape.sides.rbegin(); &*side != &first && reusing.size() < 2; ++side)
    if (can_jam(*side) && reuse(traffic, side->dimension) > 0) reusing.push_back(&*side);
  const unsigned room = std::min(affordable_copies(loop, traffic), cost::max_reusing_copies);
  if (reusing.size() == 2 && room == cost::max_reusing_copies) reusing[1]->copies = 2;
  if (!reusing.empty()) reusing[0]->copies = room / shape.copies();
  if (shape.copies() == 1 && can_jam(shape.sides[1]))
    shape.sides[1].copies = streaming_copies(loop, traffic);
  return shape;
}

}  // namespace gangway::reorg
