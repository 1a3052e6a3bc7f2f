// SPDX-License-Identifier: GPL-3.0-or-later WITH GCC-exception-3.1
// The result of printf.  The host formats the text later, so this only counts its characters.
#include <cstdarg>
#include <cstring>

#include "nvptx-target/device-lib/decimal.h"
#include "nvptx-target/device-lib/services-internal.h"

#pragma omp declare target

namespace gangway {
namespace {

struct Field {
  char letter;    // in lower case
  int precision;  // negative if there is none
  int width = 0;
  int halvings = 0;  // by the modifier `h`
  bool shows_plus = false;
  bool is_alternative = false;
};

int larger(int a, int b) { return a > b ? a : b; }

// Zero has none.
int digits_in(uint64_t n, unsigned base) {
  int count = 0;
  for (; n != 0; n /= base) count++;
  return count;
}

int integer_length(const Field& field, uint64_t word, int bits) {
  const bool is_signed = field.letter == 'd' || field.letter == 'i';
  const bool is_negative = is_signed && (word >> (bits - 1) & 1) != 0;
  const uint64_t n = (is_negative ? -word : word) & (UINT64_MAX >> (64 - bits));
  const int least = field.precision < 0 ? 1 : field.precision;
  switch (field.letter) {
    case 'o': return larger(digits_in(n, 8) + field.is_alternative, least);
    case 'x': return larger(digits_in(n, 16), least) + (field.is_alternative && n != 0 ? 2 : 0);
    case 'p': return n == 0 ? 5 : larger(digits_in(n, 16), least) + 2 + field.shows_plus;
    default:
      return larger(digits_in(n, 10), least) + (is_negative || (is_signed && field.shows_plus));
  }
}

// With the point.
int fraction_length(const Field& field, int digits) {
  return digits + (digits > 0 || field.is_alternative);
}

int exponent_length(int exponent, int least_digits) {
  return 2 + larger(digits_in(exponent < 0 ? -exponent : exponent, 10), least_digits);
}

int hexadecimal_length(const Field& field, double x) {
  constexpr int fraction_bits = 52;
  constexpr int bias = 1023;
  const auto bits = __builtin_bit_cast(uint64_t, x);
  const int zeros = __builtin_ctzll(bits | uint64_t{1} << fraction_bits);
  const int digits = field.precision < 0 ? fraction_bits / 4 - zeros / 4 : field.precision;
  const int exponent = x == 0 ? 0 : larger(static_cast<int>(bits >> fraction_bits), 1) - bias;
  return 3 + fraction_length(field, digits) + exponent_length(exponent, 1);
}

// For a finite number without its sign.
int decimal_length(const Field& field, double x) {
  const int precision = field.precision < 0 ? 6 : field.precision;
  // Zero has the shape of one.
  const DecimalExpansion number(x == 0 ? 1 : x);
  if (field.letter == 'f')
    return (x < 1 ? 1 : number.shape(number.exponent() + precision).exponent) +
           fraction_length(field, precision);
  const int count = field.letter == 'e' ? precision + 1 : larger(precision, 1);
  const auto [exponent, significant] = number.shape(count);
  const int shown = field.letter == 'e' || field.is_alternative ? count : significant;
  if (field.letter == 'g' && exponent > -4 && exponent <= count)
    return larger(exponent, 1) + fraction_length(field, larger(shown - exponent, 0));
  return 1 + fraction_length(field, shown - 1) + exponent_length(exponent - 1, 2);
}

int real_length(const Field& field, double x) {
  const int sign = __builtin_signbit(x) || field.shows_plus;
  if (!__builtin_isfinite(x)) return sign + 3;
  x = __builtin_fabs(x);
  return sign + (field.letter == 'a' ? hexadecimal_length(field, x) : decimal_length(field, x));
}

Field read_field(const char* at, const GangwayConversion& conversion, std::va_list arguments) {
  Field field{static_cast<char>(conversion.end[-1] | 0x20), conversion.precision};
  for (bool is_past_width = false; at != conversion.end; at++) {
    if (*at == '*') (is_past_width ? field.precision : field.width) = va_arg(arguments, int);
    if (gangway_is_digit(*at) && !is_past_width) field.width = field.width * 10 + (*at - '0');
    is_past_width |= *at == '.';
    field.shows_plus |= *at == '+' || *at == ' ';
    field.is_alternative |= *at == '#';
    field.halvings += *at == 'h';
  }
  field.width = larger(field.width, -field.width);
  return field;
}

int conversion_length(const char* at, const GangwayConversion& conversion, std::va_list arguments) {
  const Field field = read_field(at, conversion, arguments);
  const auto padded = [&](int length) { return larger(length, field.width); };
  const auto as_it_stands = static_cast<int>(conversion.end - at);
  switch (conversion.argument) {
    case gangway_argument_int: {
      const int n = va_arg(arguments, int);
      return padded(field.letter == 'c' ? 1 : integer_length(field, n, 32 >> field.halvings));
    }
    case gangway_argument_long:
      return padded(integer_length(field, va_arg(arguments, uint64_t), 64));
    case gangway_argument_double: return padded(real_length(field, va_arg(arguments, double)));
    case gangway_argument_string:
      return padded(static_cast<int>(
          strnlen(or_null_text(va_arg(arguments, const char*)), most_bytes(field.precision))));
    case gangway_argument_unused: va_arg(arguments, void*); return as_it_stands;
    case gangway_argument_none: break;
  }
  return as_it_stands == 2 && at[1] == '%' ? 1 : as_it_stands;
}

}  // namespace

// The compiler drops each call whose result the program does not use.
extern "C" [[gnu::noinline]] int gangway_printed_length(const char* format,
                                                        std::va_list arguments) {
  int length = 0;
  while (*format != 0) {
    if (*format != '%') {
      length++;
      format++;
      continue;
    }
    const GangwayConversion conversion = gangway_read_conversion(format);
    length += conversion_length(format, conversion, arguments);
    format = conversion.end;
  }
  return length;
}

}  // namespace gangway

#pragma omp end declare target
