// SPDX-License-Identifier: GPL-3.0-or-later
#include "nvptx-target/reorg/tile-shape.h"

#include <algorithm>

#include "nvptx-target/cost-model.h"

namespace gangway::reorg {

using namespace ir;
using cost::warp_size;

namespace {

constexpr unsigned vector_bytes = 16;

}  // namespace

TileShape::TileShape(const ReferenceGroups& found, unsigned mma_rows) : uses_mma_(mma_rows != 0) {
  unsigned widest = 0;
  for (const ReferenceGroup& group : found.groups)
    widest = std::max(widest, bytes_of(group.value->type));
  if (uses_mma_) {
    // A warp has 32 x 32 iterations, as 8 x 8 matrices of which a lane holds two neighbours.
    spread(x_axis, 1, 4, 8, 2);
    spread(y_axis, 4, 8, 4, 1);
    repeat_for_warps(x_axis, warp_size, cost::mma_warps_across);
    repeat_for_warps(y_axis, warp_size * cost::mma_warps_across, cost::mma_warps_down);
    threads = warp_size * cost::mma_warps_across * cost::mma_warps_down;
  } else if (found.inner) {
    // A run is what one load of shared memory can bring.
    const std::size_t words = found.inner->header->phis().size() * widest / 4;
    const bool is_light =
        words <= 1 && found.inner->instructions().size() <= cost::max_light_body_size;
    const unsigned copies = words <= cost::max_accumulator_words ? 4 : 2;
    spread(x_axis, 1, 16, copies, std::min(vector_bytes / widest, copies));
    spread(y_axis, 16, 16, is_light ? 2 * copies : copies, copies);
    threads = 256;
  } else {
    const unsigned side = widest * found.groups.size() <= 8 ? 64 : 32;
    spread(x_axis, 1, warp_size, side / warp_size, 1);
    spread(y_axis, warp_size, 8, side / 8, 1);
    threads = 256;
  }

  const std::vector<ReferenceGroup>& groups = uses_mma_ ? found.factors : found.groups;
  const auto fits = [&] {
    std::uint64_t bytes = 0;
    for (const ReferenceGroup& group : groups) bytes += storage(group).bytes;
    return bytes <= cost::tile_bytes;
  };
  for (extent[k_axis] = cost::tile_depth; found.inner && !fits();) extent[k_axis] /= 2;
}

void TileShape::spread(TileAxis axis, unsigned divisor, unsigned count, unsigned copies,
                       unsigned run) {
  fields_[axis].push_back({divisor, count, run});
  for (unsigned copy = 0; copy < copies; copy++)
    offsets[axis].push_back(copy / run * run * count + copy % run);
  extent[axis] = count * copies;
}

void TileShape::repeat_for_warps(TileAxis axis, unsigned divisor, unsigned count) {
  fields_[axis].push_back({divisor, count, extent[axis]});
  extent[axis] *= count;
}

unsigned TileShape::offset_of_copy(std::size_t copy, TileAxis axis) const {
  const std::size_t across = offsets[x_axis].size();
  return offsets[axis][axis == x_axis ? copy % across : copy / across];
}

Value* TileShape::first_offset(Builder& builder, Value* thread, TileAxis axis) const {
  Value* sum = builder.i32(0);
  for (const auto& [divisor, modulus, scale] : fields_[axis]) {
    Value* digit = builder.binary_constant(
        Op::urem, builder.binary_constant(Op::udiv, thread, divisor), modulus);
    sum = builder.binary(Op::add, sum, builder.binary_constant(Op::mul, digit, scale));
  }
  return sum;
}

// Rows are padded so that a warp's accesses fall into different banks.
TileShape::Storage TileShape::storage(const ReferenceGroup& group) const {
  const unsigned bytes = bytes_of(group.value->type);
  auto [minor, major] = group.axes;
  unsigned padding = 1;
  if (uses_mma_) {
    // Half a warp reads a square of 4 x 4.
    padding = 4;
  } else if (group.has(k_axis)) {
    // A thread's runs must be contiguous and aligned.
    if (minor == k_axis) std::swap(minor, major);
    padding = vector_bytes / bytes;
  }
  Storage result{};
  result.strides[minor] = 1;
  result.strides[major] = extent[minor] + padding;
  result.bytes = std::uint64_t{result.strides[major]} * extent[major] * bytes;
  return result;
}

}  // namespace gangway::reorg
