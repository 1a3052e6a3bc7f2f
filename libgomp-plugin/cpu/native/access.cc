// SPDX-License-Identifier: GPL-3.0-or-later
#include "libgomp-plugin/cpu/native/access.h"

#include <cstddef>

#include "libgomp-plugin/cpu/engine/access.h"
#include "libgomp-plugin/cpu/engine/context.h"

namespace gangway::runtime::cpu {
namespace {

constexpr unsigned cache_line_bytes = 64;
constexpr unsigned prefetched_strides = 2;
// Short rows usually follow each other in memory.
constexpr unsigned prefetched_row_bytes = 2048;

}  // namespace

bool AccessWriter::can_write(const Instruction& access) {
  return size_of(access.type) >= 4 && access.ordering <= Ordering::read_only &&
         access.space != Space::param;
}

Addresses AccessWriter::examine(const Value& lanes, std::uint64_t step) {
  const rvalue first = simd_.first_lane(lanes, 0);
  Value expected = simd_.splat(lanes.width, first);
  if (step != 0) expected = operations_.add(expected, simd_.ramp(lanes.width, step));
  return {lanes, first, step,
          simd_.compare(integer_type(lanes.width), equal, lanes, expected).bits};
}

AccessWriter::Memory AccessWriter::memory_of(const Instruction& access) {
  const auto field = [this](std::size_t offset) -> rvalue { return builder_.field(8, offset); };
  rvalue offset = builder_.u64(access.offset);
  if (access.space == Space::shared) {
    return {field(offsetof(Context, shared)), field(offsetof(Context, direct_shared_bytes)),
            offset};
  }
  if (access.space == Space::local) {
    return {field(offsetof(Context, stacks)), field(offsetof(Context, direct_stack_bytes)), offset};
  }
  const rvalue start = field(offsetof(Context, memory_base));
  return {start, field(offsetof(Context, direct_memory_bytes)), offset - start};
}

// The offsets of all lanes from the start of their memory.
Value AccessWriter::locate_lanes(const Instruction& access, const Value& addresses, rvalue lanes,
                                 gccjit::block otherwise) {
  const auto [start, bytes, to_offset] = memory_of(access);
  const std::uint64_t size = access_bytes(access);
  const Value wide = addresses.width == 8 ? addresses : operations_.extend(false, addresses);
  Value offsets = operations_.add(wide, simd_.splat(8, to_offset));
  // This makes a misaligned offset too large.
  const Value tested = operations_.bit_or(
      offsets, operations_.multiply(offsets, simd_.literal(8, UINT64_MAX / size + 1)));
  const Value limit = simd_.splat(8, bytes & builder_.u64(~(size - 1)));
  builder_.expect_among(lanes, simd_.compare(Type::u64, less, tested, limit).bits, otherwise);
  if (access.space != Space::local) return offsets;
  const Value stack_bytes = simd_.splat(8, builder_.field(8, offsetof(Context, stack_bytes)));
  return operations_.add(offsets, operations_.multiply(simd_.ramp(8, 1), stack_bytes));
}

// The host's view of `bytes` at a lane's address.
rvalue AccessWriter::locate(const Instruction& access, rvalue address, std::uint64_t bytes,
                            gccjit::block otherwise) {
  const auto [start, limit, to_offset] = memory_of(access);
  const rvalue offset = builder_.keep(address.cast_to(builder_.integer(8)) + to_offset);
  // No memory is large enough for an offset to have its top bit set.
  const std::uint64_t wrong_bits = std::uint64_t{1} << 63 | (access_bytes(access) - 1);
  builder_.expect((offset & builder_.u64(wrong_bits)) == builder_.u64(0), otherwise);
  builder_.expect(offset + builder_.u64(bytes) <= limit, otherwise);
  return builder_.keep(start + offset);
}

rvalue AccessWriter::locate_warp(const Instruction& access, const Addresses& addresses,
                                 rvalue lanes, gccjit::block otherwise) {
  builder_.expect_among(lanes, addresses.in_step, otherwise);
  const std::uint64_t bytes = access_bytes(access) + (warp_size - 1) * addresses.step;
  const rvalue place = locate(access, addresses.first, bytes, otherwise);
  if (addresses.step != 0 && access.space != Space::shared) prefetch(access, place);
  return place;
}

// A warp's accesses are far apart, which the CPU's prefetcher takes badly.  But from one iteration
// or one block to the next, each instruction's address moves by a steady stride.
void AccessWriter::prefetch(const Instruction& access, rvalue place) {
  const gccjit::block done = builder_.new_block();
  builder_.expect(builder_.field(4, offsetof(Context, prefetches)) != builder_.u32(0), done);
  const gccjit::lvalue previous = builder_.memory(
      builder_.integer(8), builder_.field(8, offsetof(Context, rows)), access.target);
  const rvalue ahead = builder_.keep(place + (place - previous) * builder_.u64(prefetched_strides));
  builder_.assign(previous, place);
  for (unsigned line = 0; line < warp_size * access_bytes(access); line += cache_line_bytes) {
    builder_.prefetch(ahead + builder_.u64(line));
  }
  builder_.jump(done);
  builder_.continue_in(done);
}

std::vector<Value> AccessWriter::load_in_step(const Instruction& access, const Addresses& addresses,
                                              rvalue lanes, gccjit::block otherwise) {
  const unsigned width = size_of(access.type);
  const rvalue place = locate_warp(access, addresses, lanes, otherwise);
  if (addresses.step != 0) return simd_.load(width, place, 0, access.count);
  std::vector<Value> values;
  for (std::uint64_t i = 0; i < access.count; ++i) {
    values.push_back(
        simd_.splat(width, builder_.memory(builder_.integer(width), place, i * width)));
  }
  return values;
}

Value AccessWriter::load_clustered(const Instruction& access, const Value& addresses, rvalue lanes,
                                   gccjit::block otherwise) {
  const unsigned width = size_of(access.type);
  const Value wide = addresses.width == 8 ? addresses : simd_.widen("vpmovzxdq", addresses);
  const Value distances = operations_.sub(wide, simd_.spread_first_lanes(wide));
  const Value excess =
      operations_.bit_and(distances, simd_.literal(8, ~std::uint64_t{simd_.piece_bytes() - width}));
  builder_.expect_among(lanes, simd_.compare(Type::u64, equal, excess, simd_.literal(8, 0)).bits,
                        otherwise);
  std::vector<rvalue> places;
  for (unsigned piece = 0; piece < wide.pieces.size(); ++piece) {
    places.push_back(locate(access, simd_.first_lane(wide, piece), simd_.piece_bytes(), otherwise));
    if (access.space != Space::shared)
      builder_.prefetch(places.back() + builder_.u64(prefetched_row_bytes));
  }
  return simd_.load_near(width, places, distances);
}

void AccessWriter::store_in_step(const Instruction& access, const Addresses& addresses,
                                 std::span<const Value> values, rvalue lanes,
                                 gccjit::block otherwise) {
  const rvalue place = locate_warp(access, addresses, lanes, otherwise);
  const gccjit::block partly = values.size() == 1 ? builder_.new_block() : otherwise;
  builder_.expect(lanes == builder_.u32(all_lanes), partly);
  simd_.store(values, place);
  if (values.size() != 1) return;
  const gccjit::block done = builder_.new_block();
  builder_.jump(done);
  builder_.continue_in(partly);
  simd_.store_masked(values[0], place, lanes);
  builder_.jump(done);
  builder_.continue_in(done);
}

std::vector<Value> AccessWriter::gather(const Instruction& access, const Value& addresses,
                                        rvalue lanes, gccjit::block otherwise) {
  const Value offsets = locate_lanes(access, addresses, lanes, otherwise);
  const unsigned width = size_of(access.type);
  std::vector<Value> values;
  for (std::uint64_t i = 0; i < access.count; ++i) {
    values.push_back(
        simd_.gather(width, memory_of(access).start + builder_.u64(i * width), offsets, lanes));
  }
  return values;
}

void AccessWriter::scatter(const Instruction& access, const Value& addresses,
                           std::span<const Value> values, rvalue lanes, gccjit::block otherwise) {
  const Value offsets = locate_lanes(access, addresses, lanes, otherwise);
  for (std::uint64_t i = 0; i < values.size(); ++i) {
    simd_.scatter(values[i], memory_of(access).start + builder_.u64(i * size_of(access.type)),
                  offsets, lanes);
  }
}

}  // namespace gangway::runtime::cpu
