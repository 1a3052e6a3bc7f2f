// SPDX-License-Identifier: GPL-3.0-or-later
#include "nvptx-target/polyhedral/keys.h"

#include <set>

#include "nvptx-target/ir/edit.h"
#include "nvptx-target/polyhedral/editing.h"

namespace gangway::polyhedral {
namespace {

using namespace ir;
using analysis::Loop;

// The bit patterns of an f64's NaNs leave this much room, and a signed time with a sign fits it.
constexpr std::int64_t room_for_zeros = std::int64_t{15} << 48;
constexpr std::int64_t time_bits = 50;

std::int64_t greatest(Type type) { return INT64_MAX >> (64 - bits_of(type)); }

// A time is a row of bit fields, the first in the highest bits: the count of each loop around the
// instruction, and in each body the number of the instruction or inner loop.  A field is as wide as
// its loop needs in this run, so inner loops may differ in length.  Fields that find no bits left,
// which takes trip counts with a product near 2^50, share the lowest.
class Clock {
 public:
  explicit Clock(Value* before) : builder_(before) {}

  void add_counts(const Value& loop) {
    for (std::size_t d = 0; const Dimension& dimension : dimensions_of(loop))
      add_field(iterations_done(loop, d++, builder_), dimension.trips);
  }

  void add_place(std::int64_t place, std::int64_t places) {
    add_field(builder_.i64(place), builder_.i64(places));
  }

  [[nodiscard]] Value* time() const { return time_; }

 private:
  void add_field(Value* value, Value* limit) {
    Value* last = builder_.binary_constant(Op::sub, builder_.resize(limit, Type::i64, false), 1);
    Value* width =
        builder_.binary(Op::sub, builder_.i64(64), builder_.emit(Op::clz, Type::i64, {last}));
    bits_left_ = builder_.binary_constant(Op::smax, builder_.binary(Op::sub, bits_left_, width), 0);
    time_ = builder_.binary(
        Op::add, time_,
        builder_.binary(Op::shl, builder_.resize(value, Type::i64, false), bits_left_));
  }

  Builder builder_;
  Value* time_ = builder_.i64(1);
  Value* bits_left_ = builder_.i64(time_bits);
};

}  // namespace

Keys::Keys(const Value& reduce, bool ranks_zeros)
    : type(ranks_zeros ? Type::i64 : integer_type(bits_of(reduce.type))),
      combiner(reduce.combiner == Op::fmax ? Op::smax : Op::smin),
      number_type_(reduce.type),
      bits_type_(integer_type(bits_of(reduce.type))),
      gap_(ranks_zeros ? room_for_zeros : 0) {}

// All ones if it is negative.
Value* Keys::sign_of(Builder& builder, Value* integer) const {
  return builder.binary(Op::ashr, integer, builder.i32(bits_of(type) - 1));
}

Value* Keys::key_of(Builder& builder, Value* number, bool nan_wins, Value* rank) const {
  Value* bits = builder.resize(builder.bitcast(number, bits_type_), type, true);
  Value* sign = sign_of(builder, bits);
  Value* magnitude = builder.binary_constant(Op::bit_and, bits, greatest(bits_type_));
  Value* key = builder.binary(Op::bit_xor, builder.binary_constant(Op::add, magnitude, gap_), sign);
  const std::int64_t direction = combiner == Op::smax ? 0 : -1;
  if (gap_) {
    Value* merit = builder.binary(Op::sub, builder.binary_constant(Op::shl, rank, 1), sign);
    key = builder.select(builder.binary_constant(Op::eq, magnitude, 0),
                         builder.binary_constant(Op::bit_xor, merit, direction), key);
  }
  const std::int64_t winner = greatest(type) ^ direction;
  return builder.select(builder.binary(Op::feq, number, number), key,
                        builder.constant(type, nan_wins ? winner : ~winner));
}

Value* Keys::is_nan(Builder& builder, Value* key) const {
  return builder.binary_constant(Op::eq, builder.binary(Op::bit_xor, key, sign_of(builder, key)),
                                 greatest(type));
}

Value* Keys::number_of(Builder& builder, Value* key) const {
  Value* sign = sign_of(builder, key);
  Value* magnitude = builder.binary_constant(Op::sub, builder.binary(Op::bit_xor, key, sign), gap_);
  if (gap_) {
    Value* is_zero = builder.binary_constant(Op::slt, magnitude, 0);
    Value* merit = builder.binary_constant(Op::bit_xor, key, combiner == Op::smax ? 0 : -1);
    sign = builder.select(is_zero, builder.binary_constant(Op::shl, merit, 63), sign);
    sign = sign_of(builder, sign);
    magnitude = builder.binary_constant(Op::smax, magnitude, 0);
  }
  Value* bits = builder.binary(Op::bit_or, magnitude,
                               builder.binary_constant(Op::bit_and, sign, ~greatest(bits_type_)));
  return builder.bitcast(builder.resize(bits, bits_type_, true), number_type_);
}

std::vector<Value*> times_of(const std::vector<Value*>& instructions, const Loop& loop,
                             const analysis::Loops& loops) {
  // A body's parts are the instructions, and the `loop`s of the inner loops that hold any.
  std::set<const Value*> parts(instructions.begin(), instructions.end());
  for (const Value* instruction : instructions)
    for (const Loop* in = loops.around(instruction->block()); in != &loop; in = in->parent) {
      if (!in->counted()) return {};
      parts.insert(in->counted());
    }
  const auto body_around = [&](const Value* part) {
    const Loop* in = loops.around(part->block());
    return part->op == Op::loop ? in->parent : in;
  };
  std::map<const Value*, std::int64_t> places;
  std::map<const Loop*, std::int64_t> sizes;
  for (const Value* value : loop.instructions())
    if (parts.contains(value)) places[value] = sizes[body_around(value)]++;

  std::vector<Value*> times;
  for (Value* instruction : instructions) {
    std::vector<const Value*> path{instruction};
    while (body_around(path.front()) != &loop)
      path.insert(path.begin(), body_around(path.front())->counted());
    Clock clock(instruction);
    for (const Value* part : path) {
      clock.add_counts(*body_around(part)->counted());
      clock.add_place(places[part], sizes[body_around(part)]);
    }
    times.push_back(clock.time());
  }
  return times;
}

}  // namespace gangway::polyhedral
