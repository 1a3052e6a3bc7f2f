// SPDX-License-Identifier: GPL-3.0-or-later WITH GCC-exception-3.1
// The meaning of each operation on values, one lane at a time.
#include <xmmintrin.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <utility>

#include "libgomp-plugin/cpu/engine/context.h"

namespace gangway::runtime::cpu {
namespace {

using u32 = std::uint32_t;
using s32 = std::int32_t;
using u64 = std::uint64_t;
using s64 = std::int64_t;

template <class T>
constexpr u32 bits_of = 8 * sizeof(T);
template <class T>
using Unsigned = std::make_unsigned_t<T>;

template <auto function, class Result, class... Arguments, std::size_t... index>
[[gnu::always_inline]] inline void apply(const Instruction& instruction, Context& context,
                                         Result (*)(Arguments...), std::index_sequence<index...>) {
  const std::array sources{context.row(instruction.sources[index])...};
  std::byte* const result = context.rows + instruction.results[0].offset;
  for (const unsigned lane : Bits{context.active}) {
    set(result, lane, function(get<Arguments>(sources[index], lane)...));
  }
}

template <class Result, class... Arguments>
constexpr auto indices_of(Result (*)(Arguments...)) {
  return std::index_sequence_for<Arguments...>();
}

// The handler that applies `function` in each active lane; its signature types the rows.
template <auto function>
[[gnu::flatten]] void lanewise(const Instruction& instruction, Context& context) {
  apply<function>(instruction, context, function, indices_of(function));
}

template <class T>
struct Common {
  static T move(T a) { return a; }
  static T add(T a, T b) { return a + b; }
  static T sub(T a, T b) { return a - b; }
  static T mul(T a, T b) { return a * b; }
  static T neg(T a) { return -a; }
  static T select(T a, T b, bool c) { return c ? a : b; }

  static void compare(const Instruction& instruction, Context& context) {
    const Row left = context.row(instruction.sources[0]);
    const Row right = context.row(instruction.sources[1]);
    Mask truths = 0;
    for (const unsigned lane : Bits{context.active}) {
      const T a = get<T>(left, lane);
      const T b = get<T>(right, lane);
      const unsigned outcome = (a < b) * less | (a == b) * equal | (a > b) * greater;
      truths |= Mask{((outcome == 0 ? unsigned{unordered} : outcome) & instruction.mode) != 0}
                << lane;
    }
    std::byte* result = context.rows + instruction.results[0].offset;
    set(result, 0, (get<Mask>(result, 0) & ~context.active) | truths);
  }

  static Handler find(Op op) {
    switch (op) {
      case Op::move: return lanewise<move>;
      case Op::add: return lanewise<add>;
      case Op::sub: return lanewise<sub>;
      case Op::mul: return lanewise<mul>;
      case Op::neg: return lanewise<neg>;
      case Op::select: return lanewise<select>;
      default: return nullptr;
    }
  }
};

// The operations that ignore signs.
template <class T>
struct Bitwise {
  static T bit_and(T a, T b) { return a & b; }
  static T bit_or(T a, T b) { return a | b; }
  static T bit_xor(T a, T b) { return a ^ b; }
  static T shl(T a, u32 count) { return count < bits_of<T> ? a << count : 0; }
  static u32 popc(T a) { return std::popcount(a); }
  static u32 clz(T a) { return std::countl_zero(a); }
  static u32 carry(T a, T b, u32 c) { return a + b < a || a + b + c < a + b; }
  static u32 borrow(T a, T b, u32 c) { return a < b || a - b < c; }

  static T brev(T a) {
    T reversed = 0;
    for (u32 i = 0; i < bits_of<T>; ++i) reversed = reversed << 1 | (a >> i & 1);
    return reversed;
  }

  static T bfi(T field, T base, u32 position, u32 length) {
    const T mask = shl(shl(1, length & 0xff) - 1, position & 0xff);
    return (base & ~mask) | (shl(field, position & 0xff) & mask);
  }

  static u32 prmt(u32 a, u32 b, u32 selectors) {
    u32 result = 0;
    for (u32 i = 0; i < 4; ++i) {
      const u32 selector = selectors >> 4 * i;
      u32 byte = (u64{b} << 32 | a) >> 8 * (selector & 7) & 0xff;
      if ((selector & 8) != 0) byte = byte >= 0x80 ? 0xff : 0;
      result |= byte << 8 * i;
    }
    return result;
  }

  static Handler find(Op op) {
    switch (op) {
      case Op::bit_and: return lanewise<bit_and>;
      case Op::bit_or: return lanewise<bit_or>;
      case Op::bit_xor: return lanewise<bit_xor>;
      case Op::shl: return lanewise<shl>;
      case Op::popc: return lanewise<popc>;
      case Op::clz: return lanewise<clz>;
      case Op::carry: return lanewise<carry>;
      case Op::borrow: return lanewise<borrow>;
      case Op::brev: return lanewise<brev>;
      case Op::bfi: return lanewise<bfi>;
      case Op::prmt: return sizeof(T) == 4 ? lanewise<prmt> : nullptr;
      default: return Common<T>::find(op);
    }
  }
};

template <class T>
struct Integer {
  static constexpr bool has_sign = std::is_signed_v<T>;
  using Long = std::conditional_t<has_sign, s64, u64>;
  using Longer = std::conditional_t<has_sign, __int128_t, __uint128_t>;

  static bool is_minus_one(T a) { return has_sign && a == static_cast<T>(-1); }
  static T negate(T a) { return -static_cast<Unsigned<T>>(a); }

  static T mul_high(T a, T b) { return Longer{a} * b >> bits_of<T>; }
  static Long mul_wide(T a, T b) { return Long{a} * b; }
  // A GPU does not trap on division by zero.
  static T div(T a, T b) { return b == 0 ? -1 : is_minus_one(b) ? negate(a) : a / b; }
  static T rem(T a, T b) { return b == 0 ? -1 : is_minus_one(b) ? 0 : a % b; }
  static T abs(T a) { return std::cmp_less(a, 0) ? negate(a) : a; }
  static T min(T a, T b) { return std::min(a, b); }
  static T max(T a, T b) { return std::max(a, b); }
  static T shr(T a, u32 count) { return Longer{a} >> std::min(count, bits_of<T>); }

  static T bfe(T a, u32 position, u32 length) {
    length = std::min(length & 0xff, bits_of<T>);
    const u32 spare = bits_of<T> - length;
    return shr(Bitwise<Unsigned<T>>::shl(shr(a, position & 0xff), spare), spare);
  }

  static Handler find(Op op) {
    switch (op) {
      case Op::mul_high: return lanewise<mul_high>;
      case Op::mul_wide: return sizeof(T) == 4 ? lanewise<mul_wide> : nullptr;
      case Op::div: return lanewise<div>;
      case Op::rem: return lanewise<rem>;
      case Op::abs: return lanewise<abs>;
      case Op::min: return lanewise<min>;
      case Op::max: return lanewise<max>;
      case Op::shr: return lanewise<shr>;
      case Op::bfe: return lanewise<bfe>;
      case Op::compare: return Common<T>::compare;
      default: return Bitwise<Unsigned<T>>::find(op);
    }
  }
};

template <class T>
struct Real {
  static T div(T a, T b) { return a / b; }
  static T abs(T a) { return std::fabs(a); }
  // Both ignore a NaN, and put -0 below +0.
  static T min(T a, T b) { return std::isnan(b) || a < b || (a == b && std::signbit(a)) ? a : b; }
  static T max(T a, T b) { return std::isnan(b) || a > b || (a == b && std::signbit(b)) ? a : b; }
  static T fma(T a, T b, T c) { return std::fma(a, b, c); }
  static T sqrt(T a) { return std::sqrt(a); }
  static T sin(T a) { return std::sin(a); }
  static T cos(T a) { return std::cos(a); }
  static T lg2(T a) { return std::log2(a); }
  static T ex2(T a) { return std::exp2(a); }
  static T tanh(T a) { return std::tanh(a); }
  static T round(T a) { return std::nearbyint(a); }
  static T flush(T a) {
    return std::fabs(a) < std::numeric_limits<T>::min() ? std::copysign(T{0}, a) : a;
  }

  static Handler find(Op op) {
    switch (op) {
      case Op::div: return lanewise<div>;
      case Op::abs: return lanewise<abs>;
      case Op::min: return lanewise<min>;
      case Op::max: return lanewise<max>;
      case Op::fma: return lanewise<fma>;
      case Op::sqrt: return lanewise<sqrt>;
      case Op::sin: return lanewise<sin>;
      case Op::cos: return lanewise<cos>;
      case Op::lg2: return lanewise<lg2>;
      case Op::ex2: return lanewise<ex2>;
      case Op::tanh: return lanewise<tanh>;
      case Op::round: return lanewise<round>;
      case Op::flush: return lanewise<flush>;
      case Op::compare: return Common<T>::compare;
      default: return Common<T>::find(op);
    }
  }
};

template <class To, class From>
To convert(From a) {
  if constexpr (std::is_integral_v<To> && std::is_floating_point_v<From>) {
    using Limits = std::numeric_limits<To>;
    if (std::isnan(a)) return sizeof(To) == 4 && sizeof(From) == 4 ? 0 : To{1} << (bits_of<To> - 1);
    if (a <= static_cast<From>(Limits::min())) return Limits::min();
    if (a >= static_cast<From>(Limits::max())) return Limits::max();
  }
  return static_cast<To>(a);
}

template <class Short>
u32 extend(u32 a) {
  return static_cast<Short>(a);
}

constexpr int half_fraction_bits = 10;
constexpr int half_least_exponent = -14;
constexpr u32 half_sign = 0x8000;
constexpr u32 half_infinity = 0x7c00;

float from_half(u32 half) {
  const u32 size = half & (half_sign - 1);
  const int exponent = std::max<int>(size >> half_fraction_bits, 1) - 1;
  float value = std::ldexp(static_cast<float>(size - (exponent << half_fraction_bits)),
                           exponent + half_least_exponent - half_fraction_bits);
  if (size >= half_infinity) value = size == half_infinity ? INFINITY : NAN;
  return (half & half_sign) != 0 ? -value : value;
}

// Rounds in the current direction.
u32 to_half(double value) {
  if (std::isnan(value)) return half_sign - 1;
  const u32 sign = std::signbit(value) ? half_sign : 0;
  if (std::isinf(value)) return sign | half_infinity;
  const int exponent = std::max(std::ilogb(value), half_least_exponent);
  const double steps = std::fabs(std::nearbyint(std::ldexp(value, half_fraction_bits - exponent)));
  const u32 size =
      ((exponent - half_least_exponent) << half_fraction_bits) + static_cast<u32>(steps);
  if (size < half_infinity) return sign | size;
  const unsigned direction = _MM_GET_ROUNDING_MODE();
  const bool inward = direction == _MM_ROUND_TOWARD_ZERO ||
                      direction == (sign != 0 ? _MM_ROUND_UP : _MM_ROUND_DOWN);
  return sign | (inward ? half_infinity - 1 : half_infinity);
}

template <class To>
Handler conversion_from(Type from) {
  switch (from) {
    case Type::u8: return lanewise<extend<std::uint8_t>>;
    case Type::s8: return lanewise<extend<std::int8_t>>;
    case Type::u16: return lanewise<extend<std::uint16_t>>;
    case Type::s16: return lanewise<extend<std::int16_t>>;
    case Type::u32: return lanewise<convert<To, u32>>;
    case Type::s32: return lanewise<convert<To, s32>>;
    case Type::u64: return lanewise<convert<To, u64>>;
    case Type::s64: return lanewise<convert<To, s64>>;
    case Type::f16: return lanewise<from_half>;
    case Type::f32: return lanewise<convert<To, float>>;
    case Type::f64: return lanewise<convert<To, double>>;
    default: return nullptr;
  }
}

void predicate_logic(const Instruction& instruction, Context& context) {
  Mask value = get<Mask>(context.row(instruction.sources[0]), 0);
  if (instruction.op != Op::move) {
    const Mask other = get<Mask>(context.row(instruction.sources[1]), 0);
    value = instruction.op == Op::bit_and  ? value & other
            : instruction.op == Op::bit_or ? value | other
                                           : value ^ other;
  }
  std::byte* result = context.rows + instruction.results[0].offset;
  set(result, 0, (get<Mask>(result, 0) & ~context.active) | (value & context.active));
}

template <class T, template <class> class Operations>
Handler find_for(const Instruction& instruction) {
  return instruction.op == Op::convert ? conversion_from<T>(instruction.from)
                                       : Operations<T>::find(instruction.op);
}

// The handler that rounds as the floating-point environment says.
Handler find_handler(const Instruction& instruction) {
  const Op op = instruction.op;
  switch (instruction.type) {
    case Type::pred:
      return op == Op::move || (op >= Op::bit_and && op <= Op::bit_xor) ? predicate_logic : nullptr;
    case Type::u32: return find_for<u32, Integer>(instruction);
    case Type::s32: return find_for<s32, Integer>(instruction);
    case Type::u64: return find_for<u64, Integer>(instruction);
    case Type::s64: return find_for<s64, Integer>(instruction);
    case Type::f16: return op == Op::convert ? lanewise<to_half> : nullptr;
    case Type::f32: return find_for<float, Real>(instruction);
    case Type::f64: return find_for<double, Real>(instruction);
    default: return nullptr;
  }
}

void with_directed_rounding(const Instruction& instruction, Context& context) {
  static constexpr std::array directions{_MM_ROUND_NEAREST, _MM_ROUND_DOWN, _MM_ROUND_UP,
                                         _MM_ROUND_TOWARD_ZERO};
  _MM_SET_ROUNDING_MODE(directions[static_cast<unsigned>(instruction.rounding)]);
  find_handler(instruction)(instruction, context);
  _MM_SET_ROUNDING_MODE(_MM_ROUND_NEAREST);
}

}  // namespace

Handler arithmetic_handler(const Instruction& instruction) {
  const Handler handler = find_handler(instruction);
  return handler && instruction.rounding != Rounding::nearest ? with_directed_rounding : handler;
}

}  // namespace gangway::runtime::cpu
