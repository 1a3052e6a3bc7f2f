// SPDX-License-Identifier: GPL-3.0-or-later WITH GCC-exception-3.1
// Moves, and conversions between types and between state spaces.
#include "libgomp-plugin/cpu/ptx/decoder.h"

namespace gangway::runtime::cpu {
namespace {

using Kind = syntax::Expression::Kind;

// The type of a row that holds an integer of `type`.
Type promoted(Type type) { return integer_type(width_of(type), is_signed(type)); }

// Defines the bits above a short integer.
Operand extended(Decoder& decoder, Type type, Operand value) {
  return size_of(type) < 4 ? decoder.convert(promoted(type), type, value) : value;
}

Operand between_integers(Decoder& decoder, Type to, Type from, Operand value) {
  if (size_of(to) > size_of(from)) {
    value = extended(decoder, from, value);
    if (size_of(to) == 8) return decoder.convert(Type::u64, promoted(from), value);
    if (is_signed(to) || !is_signed(from)) return value;
  } else if (width_of(to) < width_of(from)) {
    value = decoder.convert(Type::u32, Type::u64, value);
  }
  return extended(decoder, to, value);
}

// Limits a value of the promoted type `from` to the range of `to`.
Operand clamped(Decoder& decoder, Type to, Type from, Operand value) {
  const auto highest = [](Type type) {
    return ~std::uint64_t{0} >> (64 - 8 * size_of(type) + (is_signed(type) ? 1 : 0));
  };
  if (highest(to) < highest(from)) {
    value = decoder.compute(Op::min, from, {value, decoder.literal(from, highest(to))});
  }
  if (is_signed(from) && (!is_signed(to) || size_of(to) < size_of(from))) {
    const std::uint64_t least = is_signed(to) ? ~highest(to) : 0;
    value = decoder.compute(Op::max, from, {value, decoder.literal(from, least)});
  }
  return value;
}

Operand to_float(Decoder& decoder, Type to, Type from, Operand value) {
  const Rounding rounding = take_rounding(decoder);
  if (to == Type::f16 && from != Type::f64) {
    // Every value that does not overflow f16 is exact in f64.
    value = decoder.convert(Type::f64, from, value);
    from = Type::f64;
  }
  if (to == from) return value;
  value = decoder.convert(to, from, value);
  decoder.last().rounding = rounding;
  return value;
}

void convert(Decoder& decoder) {
  const Type to = decoder.take_type();
  Type from = decoder.take_type();
  if (to == Type::pred || from == Type::pred) decoder.reject("its type is not supported");
  const bool flush = decoder.take("ftz");
  Operand value = flushed(decoder, flush, from, decoder.read(1, from));
  if (from == Type::f16) {
    value = decoder.convert(Type::f32, from, value);
    from = Type::f32;
  }
  if (const auto choice = decoder.take_one_of({"rni", "rmi", "rpi", "rzi"})) {
    const auto rounding = static_cast<Rounding>(*choice);
    if (rounding != Rounding::zero || is_float(to)) {
      value = decoder.compute(Op::round, from, {value});
      decoder.last().rounding = rounding;
    }
  }

  if (is_float(to)) {
    if (!is_float(from)) {
      value = extended(decoder, from, value);
      from = promoted(from);
    }
    value = flushed(decoder, flush, to, to_float(decoder, to, from, value));
    if (to != Type::f16) value = saturated(decoder, to, value);
  } else if (is_float(from)) {
    decoder.take("sat");
    value = clamped(decoder, to, promoted(to), decoder.convert(promoted(to), from, value));
  } else if (decoder.take("sat")) {
    value = clamped(decoder, to, promoted(from), extended(decoder, from, value));
    value = between_integers(decoder, to, promoted(from), value);
  } else {
    value = between_integers(decoder, to, from, value);
  }
  decoder.write(to, value);
}

Type piece_type(Decoder& decoder, Type whole, std::size_t pieces) {
  if ((pieces != 2 && pieces != 4) || size_of(whole) < pieces) {
    decoder.reject("this vector is not supported");
  }
  return integer_type(size_of(whole) / pieces);
}

void pack(Decoder& decoder, Type type) {
  const auto pieces = decoder.elements(1);
  const Type piece = piece_type(decoder, type, pieces.size());
  const Type row = integer_type(width_of(type));
  Operand whole;
  for (std::size_t i = 0; i < pieces.size(); ++i) {
    const Operand value = between_integers(decoder, row, piece, decoder.read(pieces[i], piece));
    if (i == 0) {
      whole = value;
    } else {
      const Operand shift = decoder.literal(Type::u32, 8 * i * size_of(piece));
      whole =
          decoder.compute(Op::bit_or, row, {whole, decoder.compute(Op::shl, row, {value, shift})});
    }
  }
  decoder.write(type, whole);
}

void unpack(Decoder& decoder, Type type) {
  const auto pieces = decoder.elements(0);
  const Type piece = piece_type(decoder, type, pieces.size());
  const Type row = integer_type(width_of(type));
  const Operand whole = decoder.read(1, type);
  for (std::size_t i = 0; i < pieces.size(); ++i) {
    const Operand shift = decoder.literal(Type::u32, 8 * i * size_of(piece));
    const Operand value = i == 0 ? whole : decoder.compute(Op::shr, row, {whole, shift});
    decoder.write(pieces[i], piece, between_integers(decoder, piece, row, value));
  }
}

void move(Decoder& decoder) {
  const Type type = decoder.take_type();
  if (decoder.operand(0).kind == Kind::list) return unpack(decoder, type);
  if (decoder.operand(1).kind == Kind::list) return pack(decoder, type);
  decoder.write(type, decoder.read(1, type));
}

Operand window(Decoder& decoder, Space space) {
  return decoder.literal(Type::u64, window_of(space));
}

void convert_address(Decoder& decoder) {
  const Op op = decoder.take("to") ? Op::sub : Op::add;
  const Space space = decoder.take_space();
  decoder.require_one_of({"u64"});
  if (space == Space::param) decoder.reject("parameters have no generic address");
  Operand address = decoder.read(1, Type::u64);
  if (space == Space::shared || space == Space::local) {
    address = decoder.compute(op, Type::u64, {address, window(decoder, space)});
  }
  decoder.write(Type::u64, address);
}

void test_space(Decoder& decoder) {
  const Space space = decoder.take_space();
  const Operand address = decoder.read(1, Type::u64);
  if (space == Space::global) {
    return decoder.write(Type::pred,
                         decoder.compare(Type::u64, less, address, window(decoder, Space::shared)));
  }
  if (space != Space::shared && space != Space::local) decoder.reject("its space is not supported");
  const Operand offset = decoder.compute(Op::sub, Type::u64, {address, window(decoder, space)});
  decoder.write(Type::pred,
                decoder.compare(Type::u64, less, offset, decoder.literal(Type::u64, window_bytes)));
}

}  // namespace

void add_conversions(Families& families) {
  families.insert(
      {{"cvt", convert}, {"mov", move}, {"cvta", convert_address}, {"isspacep", test_space}});
}

}  // namespace gangway::runtime::cpu
