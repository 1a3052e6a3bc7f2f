// SPDX-License-Identifier: GPL-3.0-or-later
#include "libgomp-plugin/cpu/native/simd.h"

#include <algorithm>
#include <array>
#include <map>

#include "libgomp-plugin/support/messages.h"

namespace gangway::runtime::cpu {
namespace {

// The immediates of vcmpps and vpcmpd, by Relation.
constexpr std::array<unsigned, 15> real_predicates{0x0b, 0x11, 0x00, 0x12, 0x1e, 0x0c, 0x1d, 0x07,
                                                   0x03, 0x19, 0x08, 0x1a, 0x16, 0x04, 0x15};
constexpr std::array<unsigned, 8> integer_predicates{3, 1, 0, 2, 6, 4, 5, 7};

const char* integer_suffix(unsigned width) { return width == 8 ? "q" : "d"; }
const char* real_suffix(unsigned width) { return width == 8 ? "pd" : "ps"; }

}  // namespace

Simd::Simd(Builder& builder, bool avx512)
    : builder_(builder),
      avx512_(avx512),
      bytes_(avx512 ? 64 : 32),
      words_(builder.integer(4).get_vector(lanes(4))),
      longs_(builder.integer(8).get_vector(lanes(8))) {}

std::string Simd::half(int operand) const { return concat(avx512_ ? "%t" : "%x", operand); }

template <class Element>
rvalue Simd::build(unsigned width, Element element) {
  std::vector<rvalue> elements;
  for (unsigned lane = 0; lane < lanes(width); ++lane) elements.push_back(element(lane));
  return builder_.keep(builder_.bitcast(
      builder_.context().new_rvalue(width == 8 ? longs_ : words_, elements), words_));
}

rvalue Simd::operate(const std::string& text, const std::vector<rvalue>& inputs, bool in_place) {
  std::vector<Builder::AsmInput> constrained;
  constrained.reserve(inputs.size());
  for (const rvalue& input : inputs) {
    constrained.emplace_back(in_place && constrained.empty() ? "0" : "v", input);
  }
  return builder_.instruction(text, "=v", words_, constrained);
}

Value Simd::splat(unsigned width, rvalue scalar) {
  const rvalue kept = builder_.keep(scalar);
  if (width == 0) return predicate(kept);
  const rvalue piece = build(width, [&](unsigned) { return kept; });
  return {width, std::vector(pieces(width), piece), {}, std::nullopt};
}

Value Simd::literal(unsigned width, std::uint64_t value) {
  Value result = splat(width, builder_.constant(width == 8 ? 8 : 4, value));
  result.literal = value;
  return result;
}

Value Simd::ramp(unsigned width, std::uint64_t step) {
  Value result{width, {}, {}, std::nullopt};
  for (unsigned first = 0; first < warp_size; first += lanes(width)) {
    result.pieces.push_back(build(
        width, [&](unsigned lane) { return builder_.constant(width, (first + lane) * step); }));
  }
  return result;
}

rvalue Simd::first_lane(const Value& value, unsigned piece) {
  return builder_.instruction(concat("vmov", integer_suffix(value.width), " %0, %x1"), "=r",
                              builder_.integer(value.width), {{"v", value.pieces[piece]}});
}

Value Simd::spread_first_lanes(const Value& value) {
  Value result{value.width, {}, {}, std::nullopt};
  for (const rvalue& piece : value.pieces) {
    result.pieces.push_back(
        operate(concat("vpbroadcast", integer_suffix(value.width), " %0, %x1"), {piece}));
  }
  return result;
}

Value Simd::variable(unsigned width) {
  Value result{width, {}, {}, std::nullopt};
  for (unsigned i = 0; i < pieces(width); ++i) result.pieces.push_back(builder_.variable(words_));
  return result;
}

void Simd::assign(const Value& variable, const Value& value) {
  for (std::size_t i = 0; i < value.pieces.size(); ++i) {
    builder_.assign(reinterpret_cast<gcc_jit_lvalue*>(variable.pieces[i].get_inner_rvalue()),
                    value.pieces[i]);
  }
}

// Word i of the result is word indices[i] of the table's pieces.
rvalue Simd::pick(std::span<const rvalue> table, rvalue indices) {
  if (table.size() == 1) return operate("vpermd %0, %1, %2", {indices, table[0]});
  if (table.size() == 2 && avx512_) {
    return operate("vpermi2d %0, %2, %3", {indices, table[0], table[1]}, true);
  }
  const std::size_t middle = table.size() / 2;
  const unsigned to_sign = std::countl_zero(static_cast<std::uint32_t>(middle * lanes(4)));
  rvalue upper =
      builder_.shift_left(indices, build(4, [&](unsigned) { return builder_.u32(to_sign); }));
  if (avx512_)
    upper = builder_.instruction("vpmovd2m %0, %1", "=k", builder_.integer(4), {{"v", upper}});
  return blend(4, upper, pick(table.subspan(middle), indices), pick(table.first(middle), indices));
}

rvalue Simd::load_piece(rvalue base, std::uint64_t offset) {
  return builder_.keep(
      builder_.bitcast(builder_.memory(words_.get_aligned(4), base, offset), words_));
}

Value Simd::load_near(unsigned width, std::span<const rvalue> places, const Value& distances) {
  const bool whole_longs = avx512_ && width == 8;
  Value result = map("vpsrlq", {distances}, whole_longs ? "3" : "2");
  for (std::size_t i = 0; i < places.size(); ++i) {
    rvalue& indices = result.pieces[i];
    if (width == 8 && !whole_longs) {
      indices = operate("vpshufd %0, %1, 0xa0", {indices}) |
                build(4, [&](unsigned word) { return builder_.u32(word % 2); });
    }
    indices = operate(whole_longs ? "vpermq %0, %1, %2" : "vpermd %0, %1, %2",
                      {indices, load_piece(places[i], 0)});
  }
  return width == 8 ? result : truncate(result);
}

std::vector<Value> Simd::load(unsigned width, rvalue base, std::uint64_t offset, unsigned count) {
  std::vector<Value> values(count, {width, {}, {}, std::nullopt});
  const unsigned words = width / 4;
  for (unsigned piece = 0; piece < pieces(width); ++piece) {
    std::vector<rvalue> table;
    for (unsigned i = 0; i < count; ++i, offset += bytes_) {
      table.push_back(load_piece(base, offset));
    }
    for (unsigned row = 0; row < count; ++row) {
      const auto source = [&](unsigned word) {
        return builder_.u32((word / words * count + row) * words + word % words);
      };
      values[row].pieces.push_back(count == 1 ? table[0] : pick(table, build(4, source)));
    }
  }
  return values;
}

void Simd::store(std::span<const Value> values, rvalue base) {
  const unsigned count = values.size();
  const unsigned words = values[0].width / 4;
  const gccjit::type unaligned = words_.get_aligned(4);
  std::uint64_t offset = 0;
  for (unsigned piece = 0; piece < values[0].pieces.size(); ++piece) {
    std::vector<rvalue> table;
    for (const Value& value : values) table.push_back(value.pieces[piece]);
    for (unsigned i = 0; i < count; ++i, offset += bytes_) {
      const auto source = [&](unsigned word) {
        const unsigned element = (i * lanes(4) + word) / words;
        return builder_.u32(element % count * lanes(4) + element / count * words + word % words);
      };
      builder_.assign(
          builder_.memory(unaligned, base, offset),
          builder_.bitcast(count == 1 ? table[0] : pick(table, build(4, source)), unaligned));
    }
  }
}

void Simd::store_masked(const Value& value, rvalue base, rvalue lanes) {
  for (unsigned i = 0; i < value.pieces.size(); ++i) {
    const gccjit::lvalue place =
        builder_.memory(words_.get_aligned(4), base, std::uint64_t{i} * bytes_);
    builder_.update(avx512_ ? concat("vmovdqu", 8 * value.width, " %0%{%2%}, %1")
                            : concat("vpmaskmov", integer_suffix(value.width), " %0, %2, %1"),
                    place,
                    {{"v", value.pieces[i]},
                     {avx512_ ? "Yk" : "v", mask_piece(predicate(lanes), value.width, i)}});
  }
}

// These instructions destroy their masks, so each works on a copy.
Value Simd::gather(unsigned width, rvalue base, const Value& offsets, rvalue lanes) {
  const std::string start =
      concat("vpgatherq", integer_suffix(width), " ", width == 8 ? "%0" : half(0));
  const std::string text =
      avx512_ ? concat("kmovd k7, %3; vpxord %x0, %x0, %x0; ", start, "%{k7%}, [%1 + %2]")
              : concat("vmovdqa ymm15, %3; vpxor %x0, %x0, %x0; ", start, ", [%1 + %2], ",
                       width == 8 ? "ymm15" : "xmm15");
  std::vector<rvalue> parts;
  for (unsigned i = 0; i < offsets.pieces.size(); ++i) {
    const rvalue rest = builder_.shift_right(lanes, builder_.u32(i * this->lanes(8)));
    parts.push_back(builder_.access(text, words_,
                                    {{"r", base},
                                     {"v", offsets.pieces[i]},
                                     {avx512_ ? "r" : "v", mask_piece(predicate(rest), width, 0)}},
                                    avx512_ ? "k7" : "xmm15"));
  }
  return width == 8 ? Value{8, parts, {}, std::nullopt} : join_halves(parts);
}

void Simd::scatter(const Value& value, rvalue base, const Value& offsets, rvalue lanes) {
  const std::string text = concat("kmovd k7, %2; vpscatterq", integer_suffix(value.width),
                                  " [%0 + %1]%{k7%}, ", value.width == 8 ? "%3" : half(3));
  const std::vector<rvalue> parts = value.width == 8 ? value.pieces : split_in_halves(value);
  for (unsigned i = 0; i < parts.size(); ++i) {
    builder_.access(text, std::nullopt,
                    {{"r", base},
                     {"v", offsets.pieces[i]},
                     {"r", mask_piece(predicate(lanes), 8, i)},
                     {"v", parts[i]}},
                    "k7");
  }
}

Value Simd::map_pieces(const std::string& mnemonic, const std::vector<Value>& operands,
                       const std::string& last, bool in_place) {
  std::string text = mnemonic + " %0";
  for (std::size_t i = in_place ? 2 : 1; i <= operands.size(); ++i) text += concat(", %", i);
  if (!last.empty()) text += ", " + last;
  Value result{operands[0].width, {}, {}, std::nullopt};
  for (unsigned piece = 0; piece < pieces(result.width); ++piece) {
    std::vector<rvalue> inputs;
    inputs.reserve(operands.size());
    for (const Value& operand : operands) inputs.push_back(operand.pieces[piece]);
    result.pieces.push_back(operate(text, inputs, in_place));
  }
  return result;
}

Value Simd::map(const std::string& mnemonic, const std::vector<Value>& operands,
                const std::string& last) {
  return map_pieces(mnemonic, operands, last, false);
}

Value Simd::map_in_place(const std::string& mnemonic, const std::vector<Value>& operands,
                         const std::string& last) {
  return map_pieces(mnemonic, operands, last, true);
}

// Each half is the low one of a register.
std::vector<rvalue> Simd::split_in_halves(const Value& value) {
  const std::string extract =
      concat(avx512_ ? "vextracti64x4 " : "vextracti128 ", half(0), ", %1, 1");
  std::vector<rvalue> halves;
  for (const rvalue& piece : value.pieces)
    halves.insert(halves.end(), {piece, operate(extract, {piece})});
  return halves;
}

Value Simd::join_halves(const std::vector<rvalue>& halves) {
  const std::string insert =
      concat(avx512_ ? "vinserti64x4" : "vinserti128", " %0, %1, ", half(2), ", 1");
  Value result{4, {}, {}, std::nullopt};
  for (std::size_t i = 0; i < halves.size(); i += 2) {
    result.pieces.push_back(operate(insert, {halves[i], halves[i + 1]}));
  }
  return result;
}

Value Simd::widen(const std::string& mnemonic, const Value& value) {
  Value result{8, split_in_halves(value), {}, std::nullopt};
  for (rvalue& piece : result.pieces) piece = operate(concat(mnemonic, " %0, ", half(1)), {piece});
  return result;
}

Value Simd::narrow(const std::string& mnemonic, const Value& value, const std::string& last) {
  const std::string text = concat(mnemonic, " ", half(0), ", %1", last.empty() ? "" : ", ", last);
  std::vector<rvalue> halves = value.pieces;
  for (rvalue& piece : halves) piece = operate(text, {piece});
  return join_halves(halves);
}

Value Simd::truncate(const Value& value) {
  const rvalue evens = build(4, [&](unsigned word) { return builder_.u32(2 * word); });
  Value result{4, {}, {}, std::nullopt};
  for (std::size_t i = 0; i < value.pieces.size(); i += 2) {
    result.pieces.push_back(pick({&value.pieces[i], 2}, evens));
  }
  return result;
}

Value Simd::bitwise(gcc_jit_binary_op op, const Value& a, const Value& b) {
  const auto combine = [&](rvalue x, rvalue y) {
    return builder_.keep(builder_.context().new_binary_op(op, x.get_type(), x, y));
  };
  if (a.bits.get_inner_rvalue()) return predicate(combine(a.bits, b.bits));
  Value result{a.width, {}, {}, std::nullopt};
  for (std::size_t i = 0; i < a.pieces.size(); ++i)
    result.pieces.push_back(combine(a.pieces[i], b.pieces[i]));
  return result;
}

rvalue Simd::compare_piece(Type type, unsigned relation, rvalue a, rvalue b) {
  const unsigned width = size_of(type);
  if (is_float(type) || avx512_) {
    const std::string text =
        is_float(type)
            ? concat("vcmp", real_suffix(width), " %0, %1, %2, ", real_predicates[relation])
            : concat("vpcmp", is_signed(type) ? "" : "u", integer_suffix(width), " %0, %1, %2, ",
                     integer_predicates[relation % unordered]);
    return avx512_ ? builder_.instruction(text, "=k", builder_.integer(4), {{"v", a}, {"v", b}})
                   : operate(text, {a, b});
  }
  // AVX2 has only `equal` and signed `greater`.
  relation %= unordered;
  if (std::popcount(relation) == 2) {
    return builder_.keep(~compare_piece(type, relation ^ (less | equal | greater), a, b));
  }
  if (relation == equal)
    return operate(concat("vpcmpeq", integer_suffix(width), " %0, %1, %2"), {a, b});
  if (!is_signed(type)) {
    const rvalue sign = literal(width, std::uint64_t{1} << (8 * width - 1)).pieces[0];
    a = a ^ sign;
    b = b ^ sign;
  }
  if (relation == less) std::swap(a, b);
  return operate(concat("vpcmpgt", integer_suffix(width), " %0, %1, %2"), {a, b});
}

Value Simd::compare(Type type, unsigned relation, const Value& a, const Value& b) {
  Value result{a.width, {}, {}, std::nullopt};
  for (std::size_t i = 0; i < a.pieces.size(); ++i) {
    result.pieces.push_back(compare_piece(type, relation, a.pieces[i], b.pieces[i]));
  }
  const gccjit::type mask = builder_.integer(4);
  if (avx512_) {
    const auto join = [&](const char* text, rvalue low, rvalue high) {
      return builder_.instruction(text, "=k", mask, {{"k", high}, {"k", low}});
    };
    const auto sixteen = [&](std::size_t i) {
      if (a.width == 4) return result.pieces[i];
      return join("kunpckbw %0, %1, %2", result.pieces[2 * i], result.pieces[2 * i + 1]);
    };
    result.bits = join("kunpckwd %0, %1, %2", sixteen(0), sixteen(1));
    return result;
  }
  rvalue bits = builder_.u32(0);
  for (unsigned i = 0; i < result.pieces.size(); ++i) {
    const rvalue signs = builder_.instruction(concat("vmovmsk", real_suffix(a.width), " %0, %1"),
                                              "=r", mask, {{"v", result.pieces[i]}});
    bits = bits | builder_.shift_left(signs, builder_.u32(i * lanes(a.width)));
  }
  result.bits = builder_.keep(bits);
  return result;
}

// In AVX2, a lane's sign bit.
rvalue Simd::mask_piece(const Value& condition, unsigned width, unsigned piece) {
  if (condition.width == width) return condition.pieces[piece];
  const unsigned first = piece * lanes(width);
  if (avx512_) return builder_.shift_right(condition.bits, builder_.u32(first));
  const auto to_sign = [&](unsigned word) { return builder_.u32(31 - first - word / (width / 4)); };
  return builder_.shift_left(splat(4, condition.bits).pieces[0], build(4, to_sign));
}

rvalue Simd::blend(unsigned width, rvalue mask, rvalue a, rvalue b) {
  const std::string text = avx512_ ? concat("vpblendm", integer_suffix(width), " %0%{%3%}, %2, %1")
                                   : concat("vblendv", real_suffix(width), " %0, %2, %1, %3");
  return builder_.instruction(text, "=v", words_,
                              {{"v", a}, {"v", b}, {avx512_ ? "Yk" : "v", mask}});
}

Value Simd::select(const Value& condition, const Value& a, const Value& b) {
  if (a.bits.get_inner_rvalue()) {
    rvalue chosen = condition.bits;
    return predicate(builder_.keep((a.bits & chosen) | (b.bits & ~chosen)));
  }
  Value result{a.width, {}, {}, std::nullopt};
  for (unsigned i = 0; i < a.pieces.size(); ++i) {
    result.pieces.push_back(
        blend(a.width, mask_piece(condition, a.width, i), a.pieces[i], b.pieces[i]));
  }
  return result;
}

Value Simd::permute(const Value& value, const Value& sources) {
  Value result{4, {}, {}, std::nullopt};
  for (const rvalue& indices : sources.pieces) result.pieces.push_back(pick(value.pieces, indices));
  return result;
}

Value Simd::rearrange(const Value& value, const std::function<unsigned(unsigned)>& source) {
  const unsigned words = value.width / 4;
  const unsigned length = lanes(value.width);
  Value result{value.width, {}, {}, std::nullopt};
  std::map<std::vector<unsigned>, rvalue> known;
  for (unsigned first = 0; first < warp_size; first += length) {
    std::vector<unsigned> sources;
    for (unsigned lane = 0; lane < length; ++lane) sources.push_back(source(first + lane));
    if (!known.contains(sources)) {
      // The least aligned run of pieces that has them all.
      const auto [low, high] = std::ranges::minmax(sources);
      const unsigned count = std::bit_ceil((low ^ high) / length + 1);
      const auto table = std::span(value.pieces).subspan(low / length & ~(count - 1), count);
      known[sources] = pick(table, build(4, [&](unsigned word) {
                              return builder_.u32(words * sources[word / words] + word % words);
                            }));
    }
    result.pieces.push_back(known[sources]);
  }
  return result;
}

}  // namespace gangway::runtime::cpu
