// SPDX-License-Identifier: GPL-3.0-or-later
#include "nvptx-target/reorg/threads.h"

#include <algorithm>
#include <bit>
#include <cmath>

#include "nvptx-target/cost-model.h"

namespace gangway::reorg {

using namespace ir;
using cost::warp_size;

namespace {

// Warps pass values through this buffer, in which each has room for two parts of any type.
constexpr const char* exchange_buffer = "gangway.exchange";
constexpr unsigned part_bytes = 16;
constexpr unsigned slot_bytes = 2 * part_bytes;

Value* float_number(Builder& builder, Type type, double number) {
  return builder.emit(Op::fconvert, type, {builder.function().float_constant(Type::f64, number)});
}

Value* identity(Builder& builder, Op combiner, Type type) {
  switch (combiner) {
    case Op::fadd: return float_number(builder, type, -0.0);
    case Op::fmul: return float_number(builder, type, 1);
    case Op::fmin: return float_number(builder, type, HUGE_VAL);
    case Op::fmax: return float_number(builder, type, -HUGE_VAL);
    case Op::mul: return builder.constant(type, 1);
    case Op::bit_and:
    case Op::umin: return builder.constant(type, -1);
    case Op::smin: return builder.binary(Op::lshr, builder.constant(type, -1), builder.i32(1));
    case Op::smax:
      return builder.binary(Op::shl, builder.constant(type, 1), builder.i32(bits_of(type) - 1));
    default: return builder.constant(type, 0);
  }
}

}  // namespace

// The hardware shuffles 32 bits at a time.
Value* shuffle(Builder& builder, Op op, Value* value, Value* lane, Value* mask) {
  const Type type = integer_type(bits_of(value->type));
  Value* bits = builder.bitcast(value, type);
  Value* result = builder.constant(type, 0);
  for (unsigned at = 0; at < bits_of(type); at += 32) {
    Value* word = builder.resize(builder.binary(Op::lshr, bits, builder.i32(at)), Type::i32, false);
    word = builder.resize(builder.emit(op, Type::i32, {word, lane, mask}), type, false);
    result = builder.binary(Op::bit_or, builder.binary(Op::shl, word, builder.i32(at)), result);
  }
  return builder.bitcast(result, value->type);
}

Partial identity_like(Builder& builder, const Partial& model) {
  const Type type = model.parts.front()->type;
  Partial result{model.combiner, {identity(builder, model.combiner, type)}};
  if (model.parts.size() == 2) result.parts.push_back(builder.constant(type, 0));
  return result;
}

Partial join(Builder& builder, const Partial& a, const Partial& b) {
  const auto product = [&](unsigned i, unsigned j) {
    return builder.binary(a.combiner, a.parts[i], b.parts[j]);
  };
  if (a.parts.size() == 1) return {a.combiner, {product(0, 0)}};
  const bool is_real = a.combiner == Op::fmul;
  const std::array products{product(0, 0), product(1, 1), product(0, 1), product(1, 0)};
  return {a.combiner,
          {builder.binary(is_real ? Op::fsub : Op::sub, products[0], products[1]),
           builder.binary(is_real ? Op::fadd : Op::add, products[2], products[3])}};
}

Partial choose(Builder& builder, Value* condition, const Partial& a, const Partial& b) {
  Partial result = a;
  for (std::size_t i = 0; i < a.parts.size(); i++)
    result.parts[i] = builder.select(condition, a.parts[i], b.parts[i]);
  return result;
}

Levels Threads::whole_block() const {
  return (axes_.max_workers > 1 ? workers : 0) | (axes_.max_threads > 1 ? lanes : 0);
}

Levels Threads::group_in(const analysis::Loop* loop) const {
  Levels partitioned = axes_.partitioned;
  for (; loop; loop = loop->parent)
    if (loop->is_parallel()) partitioned |= loop->counted()->loop.levels;
  return partitioned & lanes ? 0 : whole_block() & ~partitioned;
}

Value* Threads::extent(Builder& builder, Levels axes) const {
  Value* count = builder.i32(1);
  if (axes & lanes)
    count = axes_.vector_length_varies ? builder.special(Special::ntid_x)
                                       : builder.i32(axes_.vector_length);
  if (axes & workers && axes_.max_workers > 1)
    count = builder.binary(Op::mul, count, builder.special(Special::ntid_y));
  if (!(axes & gangs)) return count;
  return builder.binary(Op::mul,
                        builder.resize(builder.special(Special::nctaid_x), Type::i64, false),
                        builder.resize(count, Type::i64, false));
}

Value* Threads::position(Builder& builder, Levels axes) const {
  Value* number =
      axes & lanes && axes_.vector_length > 1 ? builder.special(Special::tid_x) : builder.i32(0);
  if (axes & workers && axes_.max_workers > 1)
    number = builder.binary(
        Op::add,
        builder.binary(Op::mul, builder.special(Special::tid_y), extent(builder, axes & lanes)),
        number);
  if (!(axes & gangs)) return number;
  const auto wide = [&](Value* value) { return builder.resize(value, Type::i64, false); };
  return builder.binary(Op::add,
                        builder.binary(Op::mul, wide(builder.special(Special::ctaid_x)),
                                       wide(extent(builder, axes & ~gangs))),
                        wide(number));
}

Value* Threads::is_leader(Builder& builder, Levels group) const {
  return builder.binary_constant(Op::eq, position(builder, group), 0);
}

unsigned Threads::most_threads(Levels group) const {
  return group & workers ? axes_.max_threads : group ? axes_.vector_length : 1;
}

// The lanes of this thread's warp that are in its group.
Value* Threads::lane_mask(Builder& builder, Levels group) const {
  const unsigned width = most_threads(group);
  if (width >= warp_size) return builder.i32(-1);
  Value* first =
      builder.binary_constant(Op::bit_and, builder.special(Special::laneid), warp_size - width);
  return builder.binary(Op::shl, builder.i32((1 << width) - 1), first);
}

Value* Threads::first_warp(Builder& builder, Levels group) const {
  Value* leader =
      builder.binary(Op::sub, position(builder, whole_block()), position(builder, group));
  return builder.binary_constant(Op::udiv, leader, warp_size);
}

Value* Threads::exchange_slot(Builder& builder, Value* warp, std::size_t part) const {
  Global& buffer = module_.globals[exchange_buffer];
  buffer.name = exchange_buffer;
  buffer.space = Space::shared;
  buffer.align = part_bytes;
  buffer.bytes = std::uint64_t{cost::max_block_threads / warp_size} * slot_bytes;
  Value* offset =
      builder.binary_constant(Op::add, builder.binary_constant(Op::mul, warp, slot_bytes),
                              static_cast<std::int64_t>(part * part_bytes));
  return builder.offset(builder.function().symbol(exchange_buffer),
                        builder.resize(offset, Type::i64, false));
}

// Barrier 0 is the block's; a vector longer than a warp takes the one after its worker's number.
void Threads::synchronize(Builder& builder, Levels group) const {
  if (!group) return;
  if (most_threads(group) <= warp_size)
    builder.emit(Op::warp_barrier, Type::none, {lane_mask(builder, group)});
  else if (group == whole_block())
    builder.emit(Op::barrier, Type::none);
  else
    builder.emit(
        Op::barrier, Type::none,
        {builder.binary_constant(Op::add, position(builder, workers), 1), extent(builder, lanes)});
}

Value* Threads::broadcast(Builder& builder, Levels group, Value* leaders_value) const {
  if (!group) return leaders_value;
  if (most_threads(group) <= warp_size) {
    Value* leader = builder.binary_constant(Op::bit_and, builder.special(Special::laneid),
                                            warp_size - most_threads(group));
    return shuffle(builder, Op::shuffle, leaders_value, leader, lane_mask(builder, group));
  }
  Value* slot = exchange_slot(builder, first_warp(builder, group), 0);
  Value* leads = is_leader(builder, group);
  builder.store(slot, leaders_value)->add_operand(leads);
  synchronize(builder, group);
  Value* value = builder.load(leaders_value->type, slot);
  synchronize(builder, group);
  return value;
}

Partial reduce_in_warp(Builder& builder, Value* mask, unsigned width, Partial mine) {
  for (unsigned distance = width / 2; distance > 0; distance /= 2) {
    Partial theirs = mine;
    for (Value*& part : theirs.parts)
      part = shuffle(builder, Op::shuffle_xor, part, builder.i32(distance), mask);
    mine = join(builder, mine, theirs);
  }
  return mine;
}

Partial Threads::reduce(Builder& builder, Levels group, Partial mine) const {
  const unsigned most = most_threads(group);
  Value* mask = lane_mask(builder, group);
  mine = reduce_in_warp(builder, mask, std::min(most, warp_size), mine);
  if (most <= warp_size) return mine;

  Value* lane = builder.special(Special::laneid);
  Value* warp = builder.binary_constant(Op::udiv, position(builder, whole_block()), warp_size);
  Value* is_first_lane = builder.binary_constant(Op::eq, lane, 0);
  for (std::size_t i = 0; i < mine.parts.size(); i++)
    builder.store(exchange_slot(builder, warp, i), mine.parts[i])->add_operand(is_first_lane);
  synchronize(builder, group);

  const unsigned width = std::bit_ceil(most / warp_size);
  Value* which = builder.binary_constant(Op::urem, lane, width);
  Value* exists = builder.binary(
      Op::ult, which, builder.binary_constant(Op::udiv, extent(builder, group), warp_size));
  Value* source = builder.binary(Op::add, first_warp(builder, group), which);
  for (std::size_t i = 0; i < mine.parts.size(); i++) {
    mine.parts[i] = builder.load(mine.parts[i]->type, exchange_slot(builder, source, i));
    mine.parts[i]->add_operand(exists);
  }
  synchronize(builder, group);
  return reduce_in_warp(builder, mask, width,
                        choose(builder, exists, mine, identity_like(builder, mine)));
}

}  // namespace gangway::reorg
