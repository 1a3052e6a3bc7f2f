// SPDX-License-Identifier: GPL-3.0-or-later WITH GCC-exception-3.1
// The decimal digits of a double.
#pragma once

#include <cstdint>

#pragma omp declare target

namespace gangway {

// A positive finite number as 0.d1 d2 d3... times ten to the `exponent`, rounded to nearest.
struct Decimal {
  char digits[18];
  int exponent;
};

// The double m * 2^e is the integer m * 2^e, or m * 5^-e with the point moved; this writes that
// integer out in full, so the rounding is exact.
class DecimalExpansion {
 public:
  explicit DecimalExpansion(double x) {
    constexpr int fraction_bits = 52;
    constexpr int least_exponent = -1074;
    const auto bits = __builtin_bit_cast(std::uint64_t, x);
    const int biased = static_cast<int>(bits >> fraction_bits);
    const std::uint64_t one = std::uint64_t{1} << fraction_bits;
    append(bits % one + (biased > 0 ? one : 0));
    int exponent = least_exponent + (biased > 0 ? biased - 1 : 0);
    for (; exponent > 0; exponent--) multiply(2);
    point_ = exponent;
    for (; exponent < 0; exponent++) multiply(5);
  }

  // As in a Decimal, before any rounding.
  [[nodiscard]] int exponent() const { return length() + point_; }

  // What rounding to any positive number of digits gives.
  struct Shape {
    int exponent;
    int significant;  // the digits before the zeros at the end
  };
  [[nodiscard]] Shape shape(int count) const {
    int last = length() - count;
    const int becomes_zero = rounds_up(last) ? 9 : 0;
    while (last < length() && digit(last) == becomes_zero) last++;
    return last == length() ? Shape{exponent() + 1, 1} : Shape{exponent(), length() - last};
  }

  [[nodiscard]] Decimal rounded(int count) const {
    const int last = length() - count;
    int carry = rounds_up(last);
    Decimal result{{}, exponent()};
    for (int i = 0; i < count; i++) {
      const int sum = digit(last + i) + carry;
      result.digits[count - 1 - i] = static_cast<char>('0' + sum % 10);
      carry = sum / 10;
    }
    if (carry != 0) {
      result.digits[0] = '1';
      result.exponent++;
    }
    return result;
  }

 private:
  static constexpr int limb_digits = 9;
  static constexpr std::uint64_t limb_base = 1'000'000'000;
  static constexpr int most_limbs = 86;  // 2^53 * 5^1074 has 767 digits

  void append(std::uint64_t n) {
    for (; n != 0; n /= limb_base) limbs_[size_++] = n % limb_base;
  }

  [[gnu::noinline]] void multiply(std::uint64_t factor) {
    std::uint64_t carry = 0;
    for (int i = 0; i < size_; i++) {
      carry += limbs_[i] * factor;
      limbs_[i] = carry % limb_base;
      carry /= limb_base;
    }
    append(carry);
  }

  [[nodiscard, gnu::noinline]] int length() const {
    int count = size_ * limb_digits;
    while (digit(count - 1) == 0) count--;
    return count;
  }

  // If the digit at `last` is the last that is kept.
  [[nodiscard]] bool rounds_up(int last) const {
    bool has_rest = false;
    for (int i = 0; i < last - 1; i++) has_rest |= digit(i) != 0;
    const int next = digit(last - 1);
    return next > 5 || (next == 5 && (has_rest || digit(last) % 2 != 0));
  }

  // Counted from the least significant.
  [[nodiscard, gnu::noinline]] int digit(int place) const {
    if (place < 0) return 0;
    std::uint32_t limb = limbs_[place / limb_digits];
    for (int i = 0; i < place % limb_digits; i++) limb /= 10;
    return static_cast<int>(limb % 10);
  }

  std::uint32_t limbs_[most_limbs];
  int size_ = 0;
  int point_ = 0;
};

}  // namespace gangway

#pragma omp end declare target
