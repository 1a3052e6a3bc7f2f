// SPDX-License-Identifier: GPL-3.0-or-later WITH GCC-exception-3.1
// Integer, logical and floating-point instructions, comparisons and selections.
#include <limits>

#include "libgomp-plugin/cpu/ptx/decoder.h"

namespace gangway::runtime::cpu {

Operand flushed(Decoder& decoder, bool flush, Type type, Operand value) {
  return flush && type == Type::f32 ? decoder.compute(Op::flush, type, {value}) : value;
}

Operand saturated(Decoder& decoder, Type type, Operand value) {
  if (!decoder.take("sat")) return value;
  value = decoder.compute(Op::max, type, {value, decoder.real(type, 0)});
  return decoder.compute(Op::min, type, {value, decoder.real(type, 1)});
}

Rounding take_rounding(Decoder& decoder) {
  return static_cast<Rounding>(decoder.take_one_of({"rn", "rm", "rp", "rz"}).value_or(0));
}

namespace {

// An instruction whose operands all have one type.  16-bit integers are computed in 32 bits.
class Arithmetic {
 public:
  explicit Arithmetic(Decoder& decoder) : Arithmetic(decoder, decoder.take_type()) {}
  Arithmetic(Decoder& decoder, Type written)
      : decoder_(decoder),
        written_(written),
        type_(size_of(written) == 2 ? integer_type(4, is_signed(written)) : written),
        flush_(is_float(written) && decoder.take("ftz")),
        rounding_(is_float(written) ? take_rounding(decoder) : Rounding::nearest) {
    if (written == Type::f16 || size_of(written) == 1) decoder.reject("its type is not supported");
  }

  [[nodiscard]] Type type() const { return type_; }
  [[nodiscard]] Type written() const { return written_; }
  [[nodiscard]] bool flushes() const { return flush_; }
  [[nodiscard]] unsigned bits() const { return 8 * size_of(written_); }

  Operand source(std::size_t index) {
    const Operand value = decoder_.read(index, written_);
    if (type_ != written_) return decoder_.convert(type_, written_, value);
    return flushed(decoder_, flush_, type_, value);
  }

  Operand count(std::size_t index) { return decoder_.read(index, Type::u32); }
  Operand literal(std::uint64_t value) { return decoder_.literal(type_, value); }

  Operand operator()(Op op, Decoder::Sources sources) {
    const Operand result = decoder_.compute(op, type_, sources);
    decoder_.last().rounding = rounding_;
    return result;
  }

  void finish(Operand value) {
    if (is_float(type_))
      value = saturated(decoder_, type_, flushed(decoder_, flush_, type_, value));
    decoder_.write(written_, value);
  }

 private:
  Decoder& decoder_;
  Type written_;
  Type type_;
  bool flush_;
  Rounding rounding_;
};

Operand word(Decoder& decoder, std::uint64_t value) { return decoder.literal(Type::u32, value); }

template <Op op>
void unary(Decoder& decoder) {
  Arithmetic math(decoder);
  decoder.take("approx");
  math.finish(math(op, {math.source(1)}));
}

// The approximate forms are computed exactly, which is within their stated error.
template <Op op>
void binary(Decoder& decoder) {
  Arithmetic math(decoder);
  decoder.take_one_of({"approx", "full"});
  math.finish(math(op, {math.source(1), math.source(2)}));
}

// a + b or a - b, with .sat, .cc and the carry of addc, subc and madc.
Operand integer_sum(Decoder& decoder, Type type, Op op, Operand a, Operand b) {
  if (decoder.take("sat")) {
    using Limits = std::numeric_limits<std::int32_t>;
    const auto limit = [&](std::int64_t value) { return decoder.literal(Type::s64, value); };
    Operand exact = decoder.compute(
        op, Type::s64,
        {decoder.convert(Type::s64, Type::s32, a), decoder.convert(Type::s64, Type::s32, b)});
    exact = decoder.compute(Op::min, Type::s64, {exact, limit(Limits::max())});
    exact = decoder.compute(Op::max, Type::s64, {exact, limit(Limits::min())});
    return decoder.convert(Type::u32, Type::u64, exact);
  }
  Operand sum = decoder.compute(op, type, {a, b});
  Operand carry_in;
  if (decoder.opcode().ends_with('c')) {
    carry_in = decoder.carry_flag();
    const bool wide = size_of(type) == 8;
    sum = decoder.compute(op, type,
                          {sum, wide ? decoder.convert(Type::u64, Type::u32, carry_in) : carry_in});
  }
  if (decoder.take("cc")) {
    decoder.emit(op == Op::add ? Op::carry : Op::borrow, type, decoder.carry_flag(),
                 {a, b, carry_in ? carry_in : word(decoder, 0)});
  }
  return sum;
}

template <Op op>
void additive(Decoder& decoder) {
  Arithmetic math(decoder);
  const Operand a = math.source(1);
  const Operand b = math.source(2);
  math.finish(is_float(math.type()) ? math(op, {a, b})
                                    : integer_sum(decoder, math.type(), op, a, b));
}

std::pair<Operand, Type> integer_product(Decoder& decoder, Arithmetic& math) {
  enum Part { low, high, wide };
  const unsigned part = decoder.require_one_of({"lo", "hi", "wide"});
  const Type type = math.type();
  Operand a = math.source(1);
  Operand b = math.source(2);
  const auto wide_product = [&] {
    return decoder.emit(Op::mul_wide, type, decoder.temporary(Type::u64), {a, b}).results[0];
  };
  if (decoder.opcode().ends_with("24")) {
    a = math(Op::bfe, {a, word(decoder, 0), word(decoder, 24)});
    b = math(Op::bfe, {b, word(decoder, 0), word(decoder, 24)});
    const Operand product =
        decoder.compute(Op::shr, Type::u64, {wide_product(), word(decoder, part == high ? 16 : 0)});
    return {decoder.convert(Type::u32, Type::u64, product), type};
  }
  if (part == low) return {math(Op::mul, {a, b}), math.written()};
  if (math.bits() == 16) {
    const Operand product = math(Op::mul, {a, b});
    if (part == wide) return {product, type};
    return {math(Op::shr, {product, word(decoder, 16)}), math.written()};
  }
  if (part == high) return {math(Op::mul_high, {a, b}), type};
  return {wide_product(), integer_type(8, is_signed(type))};
}

void multiply(Decoder& decoder) {
  Arithmetic math(decoder);
  if (is_float(math.type())) return math.finish(math(Op::mul, {math.source(1), math.source(2)}));
  const auto [product, type] = integer_product(decoder, math);
  decoder.write(type, product);
}

void multiply_add(Decoder& decoder) {
  Arithmetic math(decoder);
  if (is_float(math.type())) {
    return math.finish(math(Op::fma, {math.source(1), math.source(2), math.source(3)}));
  }
  const auto [product, type] = integer_product(decoder, math);
  decoder.write(type, integer_sum(decoder, integer_type(width_of(type)), Op::add, product,
                                  decoder.read(3, type)));
}

void absolute_difference(Decoder& decoder) {
  Arithmetic math(decoder);
  const Operand a = math.source(1);
  const Operand b = math.source(2);
  const Operand difference = math(Op::sub, {math(Op::max, {a, b}), math(Op::min, {a, b})});
  math.finish(math(Op::add, {difference, math.source(3)}));
}

// rcp and rsqrt.  Their .approx.ftz.f64 forms read and write only the upper 32 bits.
void reciprocal(Decoder& decoder) {
  Arithmetic math(decoder);
  const bool coarse = decoder.take("approx") && math.flushes() && math.type() == Type::f64;
  const auto trimmed = [&](Operand value) {
    if (!coarse) return value;
    return decoder.compute(Op::bit_and, Type::u64,
                           {math(Op::flush, {value}), math.literal(0xffff'ffff'0000'0000)});
  };
  Operand value = trimmed(math.source(1));
  if (decoder.opcode() == "rsqrt") value = math(Op::sqrt, {value});
  math.finish(trimmed(math(Op::div, {decoder.real(math.type(), 1), value})));
}

void copy_sign(Decoder& decoder) {
  Arithmetic math(decoder, integer_type(width_of(decoder.take_type())));
  const Type type = math.bits() == 64 ? Type::f64 : Type::f32;
  const std::uint64_t sign = std::uint64_t{1} << (math.bits() - 1);
  math.finish(math(Op::bit_or, {math(Op::bit_and, {decoder.read(1, type), math.literal(sign)}),
                                math(Op::bit_and, {decoder.read(2, type), math.literal(~sign)})}));
}

void complement(Decoder& decoder) {
  Arithmetic math(decoder);
  math.finish(math(Op::bit_xor, {math.source(1), math.literal(~std::uint64_t{0})}));
}

void logical_not(Decoder& decoder) {
  Arithmetic math(decoder);
  const Operand is_zero = decoder.compare(math.type(), equal, math.source(1), math.literal(0));
  math.finish(math(Op::select, {math.literal(1), math.literal(0), is_zero}));
}

// The sum of the minterms that the truth table names.
void three_way_logic(Decoder& decoder) {
  Arithmetic math(decoder);
  const std::array inputs{math.source(3), math.source(2), math.source(1)};
  Operand sum = math.literal(0);
  for (const unsigned minterm : Bits{static_cast<Mask>(decoder.operand(4).value & 0xff)}) {
    Operand term = math.literal(all_lanes);
    for (unsigned i = 0; i < inputs.size(); ++i) {
      const Operand flip = math.literal((minterm & bit(i)) != 0 ? 0 : all_lanes);
      term = math(Op::bit_and, {term, math(Op::bit_xor, {inputs[i], flip})});
    }
    sum = math(Op::bit_or, {sum, term});
  }
  math.finish(sum);
}

template <Op op>
void shift(Decoder& decoder) {
  Arithmetic math(decoder);
  math.finish(math(op, {math.source(1), math.count(2)}));
}

void funnel_shift(Decoder& decoder) {
  Arithmetic math(decoder);
  const bool left = decoder.require_one_of({"l", "r"}) == 0;
  const bool clamp = decoder.require_one_of({"clamp", "wrap"}) == 0;
  const Operand count = clamp ? math(Op::min, {math.count(3), math.literal(32)})
                              : math(Op::bit_and, {math.count(3), math.literal(31)});
  const Operand rest = math(Op::sub, {math.literal(32), count});
  math.finish(math(Op::bit_or, {math(Op::shr, {math.source(1), left ? rest : count}),
                                math(Op::shl, {math.source(2), left ? count : rest})}));
}

Operand count_bits(Decoder& decoder, Op op, Type type, Operand value) {
  return decoder.emit(op, type, decoder.temporary(Type::u32), {value}).results[0];
}

template <Op op>
void bit_count(Decoder& decoder) {
  Arithmetic math(decoder);
  decoder.write(Type::u32, count_bits(decoder, op, math.type(), math.source(1)));
}

void find_bit(Decoder& decoder) {
  Arithmetic math(decoder);
  Operand value = math.source(1);
  if (is_signed(math.type())) {
    value = math(Op::bit_xor, {value, math(Op::shr, {value, word(decoder, math.bits())})});
  }
  const Operand zeros = count_bits(decoder, Op::clz, math.type(), value);
  if (decoder.take("shiftamt")) {
    const Operand none = decoder.compare(math.type(), equal, value, math.literal(0));
    decoder.write(Type::u32,
                  decoder.compute(Op::select, Type::u32, {word(decoder, all_lanes), zeros, none}));
  } else {
    decoder.write(Type::u32,
                  decoder.compute(Op::sub, Type::u32, {word(decoder, math.bits() - 1), zeros}));
  }
}

void extract_field(Decoder& decoder) {
  Arithmetic math(decoder);
  math.finish(math(Op::bfe, {math.source(1), math.count(2), math.count(3)}));
}

void insert_field(Decoder& decoder) {
  Arithmetic math(decoder);
  math.finish(math(Op::bfi, {math.source(1), math.source(2), math.count(3), math.count(4)}));
}

void permute(Decoder& decoder) {
  Arithmetic math(decoder);
  math.finish(math(Op::prmt, {math.source(1), math.source(2), math.source(3)}));
}

Operand comparison(Decoder& decoder, Arithmetic& math) {
  // A relation's position is its set of outcomes.
  auto relation = decoder.take_one_of({"", "lt", "eq", "le", "gt", "ne", "ge", "num", "nan", "ltu",
                                       "equ", "leu", "gtu", "neu", "geu"});
  if (!relation) relation = decoder.require_one_of({"", "lo", "", "ls", "hi", "", "hs"});
  const Operand a = math.source(1);
  return decoder.compare(math.type(), *relation, a, math.source(2));
}

std::optional<Op> take_combination(Decoder& decoder) {
  static constexpr std::array ops{Op::bit_and, Op::bit_or, Op::bit_xor};
  const auto choice = decoder.take_one_of({"and", "or", "xor"});
  return choice ? std::optional(ops[*choice]) : std::nullopt;
}

Operand combined(Decoder& decoder, std::optional<Op> combination, Operand truth) {
  if (!combination) return truth;
  return decoder.compute(*combination, Type::pred, {truth, decoder.read(3, Type::pred)});
}

void set_predicate(Decoder& decoder) {
  Arithmetic math(decoder);
  const Operand truth = comparison(decoder, math);
  const auto combination = take_combination(decoder);
  const auto destinations = decoder.elements(0);
  const Operand first = combined(decoder, combination, truth);
  if (destinations.size() == 1) return decoder.write(destinations[0], Type::pred, first);
  const Operand opposite =
      decoder.compute(Op::bit_xor, Type::pred, {truth, decoder.literal(Type::pred, all_lanes)});
  decoder.write(destinations[1], Type::pred, combined(decoder, combination, opposite));
  decoder.write(destinations[0], Type::pred, first);
}

void set_value(Decoder& decoder) {
  const Type type = decoder.take_type();
  if (size_of(type) != 4) decoder.reject("its type is not supported");
  Arithmetic math(decoder);
  const Operand truth = combined(decoder, take_combination(decoder), comparison(decoder, math));
  const Operand yes = is_float(type) ? decoder.real(type, 1) : word(decoder, all_lanes);
  decoder.write(type, decoder.compute(Op::select, Type::u32, {yes, word(decoder, 0), truth}));
}

void select(Decoder& decoder) {
  const Type type = decoder.take_type();
  if (type == Type::pred) decoder.reject("its type is not supported");
  Operand condition;
  if (decoder.opcode() == "selp") {
    condition = decoder.read(3, Type::pred);
  } else {
    Arithmetic math(decoder);
    condition = decoder.compare(math.type(), greater | equal, math.source(3), math.literal(0));
  }
  decoder.write(type, decoder.compute(Op::select, integer_type(width_of(type)),
                                      {decoder.read(1, type), decoder.read(2, type), condition}));
}

void test_class(Decoder& decoder) {
  enum Class { finite, infinite, number, not_a_number, normal, subnormal };
  const unsigned wanted =
      decoder.require_one_of({"finite", "infinite", "number", "notanumber", "normal", "subnormal"});
  Arithmetic math(decoder);
  const Type type = math.type();
  const Operand size = math(Op::abs, {math.source(1)});
  const Operand infinity = decoder.real(type, std::numeric_limits<double>::infinity());
  if (wanted <= not_a_number) {
    static constexpr std::array<unsigned, 4> relations{less, equal, less | equal, unordered};
    return decoder.write(Type::pred, decoder.compare(type, relations[wanted], size, infinity));
  }
  // PTX counts zero as normal.
  const Operand is_subnormal = decoder.compare(type, greater, size, math(Op::flush, {size}));
  if (wanted == subnormal) return decoder.write(Type::pred, is_subnormal);
  decoder.write(Type::pred,
                decoder.compute(Op::bit_xor, Type::pred,
                                {is_subnormal, decoder.compare(type, less, size, infinity)}));
}

}  // namespace

void add_arithmetic(Families& families) {
  families.insert({
      {"add", additive<Op::add>},
      {"addc", additive<Op::add>},
      {"sub", additive<Op::sub>},
      {"subc", additive<Op::sub>},
      {"mul", multiply},
      {"mul24", multiply},
      {"mad", multiply_add},
      {"mad24", multiply_add},
      {"madc", multiply_add},
      {"fma", multiply_add},
      {"sad", absolute_difference},
      {"div", binary<Op::div>},
      {"rem", binary<Op::rem>},
      {"min", binary<Op::min>},
      {"max", binary<Op::max>},
      {"and", binary<Op::bit_and>},
      {"or", binary<Op::bit_or>},
      {"xor", binary<Op::bit_xor>},
      {"abs", unary<Op::abs>},
      {"neg", unary<Op::neg>},
      {"brev", unary<Op::brev>},
      {"sqrt", unary<Op::sqrt>},
      {"sin", unary<Op::sin>},
      {"cos", unary<Op::cos>},
      {"lg2", unary<Op::lg2>},
      {"ex2", unary<Op::ex2>},
      {"tanh", unary<Op::tanh>},
      {"rcp", reciprocal},
      {"rsqrt", reciprocal},
      {"copysign", copy_sign},
      {"not", complement},
      {"cnot", logical_not},
      {"lop3", three_way_logic},
      {"shl", shift<Op::shl>},
      {"shr", shift<Op::shr>},
      {"shf", funnel_shift},
      {"popc", bit_count<Op::popc>},
      {"clz", bit_count<Op::clz>},
      {"bfind", find_bit},
      {"bfe", extract_field},
      {"bfi", insert_field},
      {"prmt", permute},
      {"setp", set_predicate},
      {"set", set_value},
      {"selp", select},
      {"slct", select},
      {"testp", test_class},
  });
}

}  // namespace gangway::runtime::cpu
