// SPDX-License-Identifier: GPL-3.0-or-later
#include "libgomp-plugin/cpu/native/operations.h"

#include <cmath>
#include <limits>

#include "libgomp-plugin/cpu/engine/collective.h"
#include "libgomp-plugin/support/messages.h"

namespace gangway::runtime::cpu {
namespace {

std::uint64_t sign_bit(unsigned width) { return std::uint64_t{1} << (8 * width - 1); }

// AVX-512's operand for a rounding direction.
std::string rounding_operand(Rounding rounding) {
  static constexpr std::array names{"", "%{rd-sae%}", "%{ru-sae%}", "%{rz-sae%}"};
  return names[static_cast<unsigned>(rounding)];
}

// As in vcvtudq2pd.
const char* format_name(Type type) {
  switch (type) {
    case Type::u32: return "udq";
    case Type::s32: return "dq";
    case Type::u64: return "uqq";
    case Type::s64: return "qq";
    case Type::f32: return "ps";
    default: return "pd";
  }
}

}  // namespace

Value Operations::real(Type type, double value) {
  return type == Type::f32
             ? simd_.literal(4, std::bit_cast<std::uint32_t>(static_cast<float>(value)))
             : simd_.literal(8, std::bit_cast<std::uint64_t>(value));
}

Value Operations::lanewise(const std::string& stem, const Value& a, const Value& b) {
  return simd_.map(stem + (a.width == 8 ? "q" : "d"), {a, b});
}

Value Operations::bit_and(const Value& a, const Value& b) {
  return simd_.bitwise(GCC_JIT_BINARY_OP_BITWISE_AND, a, b);
}

Value Operations::bit_or(const Value& a, const Value& b) {
  return simd_.bitwise(GCC_JIT_BINARY_OP_BITWISE_OR, a, b);
}

Value Operations::bit_xor(const Value& a, const Value& b) {
  return simd_.bitwise(GCC_JIT_BINARY_OP_BITWISE_XOR, a, b);
}

Value Operations::extend(bool with_sign, const Value& value) {
  if (!value.literal) return simd_.widen(with_sign ? "vpmovsxdq" : "vpmovzxdq", value);
  return simd_.literal(8, with_sign ? static_cast<std::int32_t>(*value.literal) : *value.literal);
}

// x86's vector shifts treat a count that is too large as PTX does.
Value Operations::shift(const std::string& stem, const Value& value, const Value& count) {
  if (count.literal) return shift(stem, value, std::min<std::uint64_t>(*count.literal, 64));
  return lanewise(stem + "v", value, value.width == 8 ? extend(false, count) : count);
}

Value Operations::shift(const std::string& stem, const Value& value, unsigned count) {
  return simd_.map(stem + (value.width == 8 ? "q" : "d"), {value}, std::to_string(count));
}

Value Operations::shift_right(Type type, const Value& value, const Value& count) {
  if (!is_signed(type)) return shift("vpsrl", value, count);
  if (value.width == 4 || simd_.has_avx512()) return shift("vpsra", value, count);
  const Value signs = lanewise("vpcmpgt", like(value, 0), value);
  return bit_xor(shift("vpsrl", bit_xor(value, signs), count), signs);
}

Value Operations::multiply(const Value& a, const Value& b) {
  if (b.literal && std::has_single_bit(*b.literal))
    return shift("vpsll", a, std::countr_zero(*b.literal));
  if (a.width == 4 || simd_.has_avx512()) return lanewise("vpmull", a, b);
  const Value cross = add(simd_.map("vpmuludq", {shift("vpsrl", a, 32), b}),
                          simd_.map("vpmuludq", {a, shift("vpsrl", b, 32)}));
  return add(simd_.map("vpmuludq", {a, b}), shift("vpsll", cross, 32));
}

Value Operations::multiply_wide(Type type, const Value& a, const Value& b) {
  return simd_.map(is_signed(type) ? "vpmuldq" : "vpmuludq", {extend(false, a), extend(false, b)});
}

Value Operations::multiply_high(Type type, const Value& a, const Value& b) {
  const auto upper = [&](const Value& value) { return shift("vpsrl", value, 32); };
  if (a.width == 4) return simd_.truncate(upper(multiply_wide(type, a, b)));
  const auto product = [&](const Value& x, const Value& y) {
    return simd_.map("vpmuludq", {x, y});
  };
  const Value a_high = upper(a);
  const Value b_high = upper(b);
  const Value first = add(product(a_high, b), upper(product(a, b)));
  const Value second = add(product(a, b_high), bit_and(first, like(a, UINT32_MAX)));
  Value high = add(product(a_high, b_high), add(upper(first), upper(second)));
  if (!is_signed(type)) return high;
  const Value all = simd_.literal(4, 63);
  return sub(high,
             add(bit_and(shift_right(type, a, all), b), bit_and(shift_right(type, b, all), a)));
}

// The quotient of two 32-bit integers is exact enough in f64.
std::optional<Value> Operations::divide(const Instruction& instruction, const Value& a,
                                        const Value& b) {
  const Type type = instruction.type;
  if (a.width == 8) return std::nullopt;
  const auto x = change_format(Type::f64, type, Rounding::nearest, a);
  const auto y = change_format(Type::f64, type, Rounding::nearest, b);
  if (!x || !y) return std::nullopt;
  auto result = change_format(type, Type::f64, Rounding::nearest, simd_.map("vdivpd", {*x, *y}));
  if (!result) return std::nullopt;
  if (instruction.op == Op::rem) result = sub(a, multiply(*result, b));
  return simd_.select(simd_.compare(type, equal, b, like(b, 0)), like(a, UINT32_MAX), *result);
}

// The last two sources are the field's position and length.
std::optional<Value> Operations::bit_field(const Instruction& instruction,
                                           const std::vector<Value>& sources) {
  const Value& a = sources[0];
  const unsigned bits = 8 * a.width;
  const std::uint64_t position = sources[sources.size() - 2].literal.value_or(bits);
  const std::uint64_t length = sources.back().literal.value_or(0);
  if (length == 0 || position + length > bits) return std::nullopt;
  if (instruction.op == Op::bfe) {
    return shift_right(instruction.type, shift("vpsll", a, bits - position - length),
                       simd_.literal(4, bits - length));
  }
  const Value field = like(a, UINT64_MAX >> (64 - length) << position);
  return bit_xor(sources[1], bit_and(bit_xor(sources[1], shift("vpsll", a, position)), field));
}

std::optional<Value> Operations::integer(const Instruction& instruction,
                                         const std::vector<Value>& sources) {
  const Type type = instruction.type;
  const Value& a = sources[0];
  const Value& b = sources.back();
  const auto extreme = [&](bool least, const Value& x, const Value& y) {
    if (x.width == 8 && !simd_.has_avx512()) {
      return simd_.select(simd_.compare(type, least ? less : greater, x, y), x, y);
    }
    return lanewise(concat(least ? "vpmin" : "vpmax", is_signed(type) ? "s" : "u"), x, y);
  };
  switch (instruction.op) {
    case Op::add: return add(a, b);
    case Op::sub: return sub(a, b);
    case Op::mul: return multiply(a, b);
    case Op::mul_wide: return multiply_wide(type, a, b);
    case Op::mul_high: return multiply_high(type, a, b);
    case Op::div:
    case Op::rem: return divide(instruction, a, b);
    case Op::neg: return sub(like(a, 0), a);
    case Op::abs: return is_signed(type) ? extreme(false, a, sub(like(a, 0), a)) : a;
    case Op::min: return extreme(true, a, b);
    case Op::max: return extreme(false, a, b);
    case Op::bit_and: return bit_and(a, b);
    case Op::bit_or: return bit_or(a, b);
    case Op::bit_xor: return bit_xor(a, b);
    case Op::shl: return shift("vpsll", a, b);
    case Op::shr: return shift_right(type, a, b);
    case Op::bfe:
    case Op::bfi: return bit_field(instruction, sources);
    default: return std::nullopt;
  }
}

// x86 gives its second operand for two zeros, and where there is a NaN.
Value Operations::real_extreme(const Instruction& instruction, const Value& a, const Value& b) {
  const Type type = instruction.type;
  const bool least = instruction.op == Op::min;
  const std::string mnemonic = concat(least ? "vmin" : "vmax", format_name(type));
  const Value ordered =
      simd_.select(simd_.compare(type, equal, a, b), least ? bit_or(a, b) : bit_and(a, b),
                   simd_.map(mnemonic, {a, b}));
  return simd_.select(simd_.compare(type, unordered, b, b), a, ordered);
}

std::optional<Value> Operations::floating(const Instruction& instruction,
                                          const std::vector<Value>& sources) {
  const Type type = instruction.type;
  const Value& a = sources[0];
  const auto named = [&](const char* stem) { return concat(stem, format_name(type)); };
  if (instruction.op == Op::round) {
    // Rounding's order is x86's; 8 keeps the instruction quiet.
    return simd_.map(named(simd_.has_avx512() ? "vrndscale" : "vround"), {a},
                     std::to_string(8 + static_cast<unsigned>(instruction.rounding)));
  }
  if (instruction.rounding != Rounding::nearest && !simd_.has_avx512()) return std::nullopt;
  const std::string rounding = rounding_operand(instruction.rounding);
  const std::uint64_t sign = sign_bit(a.width);
  switch (instruction.op) {
    case Op::add: return simd_.map(named("vadd"), sources, rounding);
    case Op::sub: return simd_.map(named("vsub"), sources, rounding);
    case Op::mul: return simd_.map(named("vmul"), sources, rounding);
    case Op::div: return simd_.map(named("vdiv"), sources, rounding);
    case Op::sqrt: return simd_.map(named("vsqrt"), sources, rounding);
    case Op::fma: return simd_.map_in_place(named("vfmadd213"), sources, rounding);
    case Op::neg: return bit_xor(a, like(a, sign));
    case Op::abs: return bit_and(a, like(a, sign - 1));
    case Op::min:
    case Op::max: return real_extreme(instruction, a, sources[1]);
    case Op::flush: {
      const Value least = real(type, type == Type::f32 ? std::numeric_limits<float>::min()
                                                       : std::numeric_limits<double>::min());
      return simd_.select(simd_.compare(type, less, bit_and(a, like(a, sign - 1)), least),
                          bit_and(a, like(a, sign)), a);
    }
    default: return std::nullopt;
  }
}

// x86's own conversion to or from floating point.
std::optional<Value> Operations::change_format(Type to, Type from, Rounding rounding,
                                               const Value& value) {
  const auto in_avx2 = [](Type type) { return is_float(type) || type == Type::s32; };
  if (!simd_.has_avx512() && !(in_avx2(to) && in_avx2(from) && rounding == Rounding::nearest)) {
    return std::nullopt;
  }
  const std::string mnemonic =
      concat(is_float(to) ? "vcvt" : "vcvtt", format_name(from), "2", format_name(to));
  if (size_of(to) > size_of(from)) return simd_.widen(mnemonic, value);
  if (size_of(to) < size_of(from)) return simd_.narrow(mnemonic, value, rounding_operand(rounding));
  return simd_.map(mnemonic, {value}, rounding_operand(rounding));
}

std::optional<Value> Operations::convert(const Instruction& instruction, const Value& value) {
  const Type to = instruction.type;
  const Type from = instruction.from;
  if (to == Type::f16 || from == Type::f16) return std::nullopt;
  if (size_of(from) < 4) {
    const unsigned spare = 32 - 8 * size_of(from);
    return shift(is_signed(from) ? "vpsra" : "vpsrl", shift("vpsll", value, spare), spare);
  }
  if (!is_float(to) && !is_float(from)) {
    return size_of(to) == 8 ? extend(is_signed(from), value) : simd_.truncate(value);
  }
  auto result = change_format(to, from, instruction.rounding, value);
  if (!result || is_float(to)) return result;

  const unsigned width = size_of(to);
  const auto replace = [&](unsigned relation, const Value& bound, std::uint64_t bits) {
    result = simd_.select(simd_.compare(from, relation, value, bound), simd_.literal(width, bits),
                          *result);
  };
  // x86 gives the least signed, or the greatest unsigned integer for whatever is out of range.
  if (is_signed(to)) {
    replace(greater | equal, real(from, static_cast<double>(sign_bit(width))), sign_bit(width) - 1);
  } else {
    replace(less, real(from, 0), 0);
  }
  replace(unordered, value, width == 4 && from == Type::f32 ? 0 : sign_bit(width));
  return result;
}

std::optional<Value> Operations::compute(const Instruction& instruction,
                                         const std::vector<Value>& sources) {
  switch (instruction.op) {
    case Op::move: return sources[0];
    case Op::select: return simd_.select(sources[2], sources[0], sources[1]);
    case Op::compare:
      return simd_.compare(instruction.type, instruction.mode, sources[0], sources[1]);
    case Op::convert: return convert(instruction, sources[0]);
    default:
      return is_float(instruction.type) ? floating(instruction, sources)
                                        : integer(instruction, sources);
  }
}

std::array<Value, 2> Operations::shuffle(Shuffle mode, const Value& value, const Value& b,
                                         const Value& c) {
  if (b.literal && c.literal) {
    const auto source = [&](unsigned lane) {
      return shuffle_source(mode, lane, *b.literal, *c.literal);
    };
    Mask in_range = 0;
    for (const unsigned lane : Bits{all_lanes}) in_range |= Mask{source(lane).in_range} << lane;
    return {simd_.rearrange(value, [&](unsigned lane) { return source(lane).lane; }),
            simd_.literal(0, in_range)};
  }
  const Value lane = simd_.ramp(4, 1);
  const Value last = like(lane, warp_size - 1);
  const Value distance = bit_and(b, last);
  const Value segment = bit_and(shift("vpsrl", c, 8), last);
  const auto in_segment = [&](const Value& place) {
    return bit_or(bit_and(lane, segment), bit_and(place, bit_xor(segment, last)));
  };
  const Value source = mode == Shuffle::up          ? sub(lane, distance)
                       : mode == Shuffle::down      ? add(lane, distance)
                       : mode == Shuffle::butterfly ? bit_xor(lane, distance)
                                                    : in_segment(distance);
  const Value in_range = simd_.compare(Type::s32, equal | (mode == Shuffle::up ? greater : less),
                                       source, in_segment(c));
  return {simd_.permute(value, simd_.select(in_range, source, lane)), in_range};
}

Value Operations::multiply_matrices(unsigned half, const Value& a, const Value& b, Value sum) {
  for (unsigned k = 0; k < mma_depth; ++k) {
    sum = simd_.map_in_place(
        "vfmadd231pd",
        {sum, simd_.rearrange(a, [&](unsigned lane) { return mma_left_lane(lane, k); }),
         simd_.rearrange(b, [&](unsigned lane) { return mma_right_lane(lane, half, k); })},
        "");
  }
  return sum;
}

}  // namespace gangway::runtime::cpu
