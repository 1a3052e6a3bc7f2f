// SPDX-License-Identifier: GPL-3.0-or-later WITH GCC-exception-3.1
// List-directed output, character for character as libgfortran writes it.
#include "nvptx-target/device-lib/decimal.h"
#include "nvptx-target/device-lib/fortran/descriptor.h"
#include "nvptx-target/device-lib/services.h"

#pragma omp declare target

namespace gangway::fortran {

// gfortran's block for one I/O statement is 528 bytes, and past these fields we use it as we like.
// A line that fits it is never mixed with another thread's.
struct Statement {
  int flags;
  int unit;
  const char* file;
  int line;
  Index unused[2];
  int* status;  // set if the statement has iostat=
  int length;
  bool follows_text;
  char buffer[448];
};

namespace {

constexpr int has_status = 1 << 5;
constexpr int error_unit = 0;
constexpr int output_unit = 6;

struct Field {
  int length = 0;
  char text[56];  // for a complex(8) in its parentheses

  void put(char c) { text[length++] = c; }
  [[gnu::noinline]] void put(const char* piece, int count) {
    for (int i = 0; i < count; i++) put(piece[i]);
  }
  [[gnu::noinline]] void put_integer(__int128 n, int least_digits) {
    if (n < 0) put('-');
    char reversed[40];
    int count = 0;
    auto rest = static_cast<unsigned __int128>(n);
    for (rest = n < 0 ? -rest : rest; rest != 0 || count < least_digits; rest /= 10)
      reversed[count++] = static_cast<char>('0' + rest % 10);
    while (count > 0) put(reversed[--count]);
  }
};

// The edit descriptor 1P,Gw.dEe for a kind of real.
struct RealFormat {
  int width;
  int digits;
  int exponent_digits;
};

RealFormat real_format(int kind) {
  return kind == 4 ? RealFormat{16, 9, 2} : RealFormat{25, 17, 3};
}

void flush(Statement& statement) {
  gangway_write(statement.unit == error_unit ? gangway_standard_error : gangway_standard_output,
                statement.buffer, statement.length);
  statement.length = 0;
}

[[gnu::noinline]] void put(Statement& statement, char c, int count = 1) {
  for (; count > 0; count--) {
    if (statement.length == sizeof statement.buffer) flush(statement);
    statement.buffer[statement.length++] = c;
  }
}

// After the blank that separates items.
[[gnu::noinline]] void put_right(Statement& statement, const Field& field, int width) {
  put(statement, ' ', 1 + width - field.length);
  for (int i = 0; i < field.length; i++) put(statement, field.text[i]);
  statement.follows_text = false;
}

// Gives the number of blanks that stand for an exponent that is not needed.
[[gnu::noinline]] int put_real(Field& field, const char* item, int kind, bool is_part) {
  const double x =
      kind == 4 ? *reinterpret_cast<const float*>(item) : *reinterpret_cast<const double*>(item);
  if (__builtin_isnan(x)) {
    field.put("NaN", 3);
    return 0;
  }
  if (__builtin_signbit(x)) field.put('-');
  if (__builtin_isinf(x)) {
    field.put("Infinity", 8);
    return 0;
  }
  const auto [width, digits, exponent_digits] = real_format(kind);
  Decimal number = {{}, 1};
  int count = digits;
  if (x == 0)
    __builtin_memset(number.digits, '0', digits);
  else
    number = DecimalExpansion(__builtin_fabs(x)).rounded(digits);
  const bool is_fixed = number.exponent >= 0 && number.exponent <= digits;
  // A complex number's part gets one more digit before an exponent.
  if (is_part && !is_fixed) number = DecimalExpansion(__builtin_fabs(x)).rounded(++count);
  const int whole = is_fixed ? number.exponent : 1;
  if (whole == 0) field.put('0');
  field.put(number.digits, whole);
  field.put('.');
  field.put(number.digits + whole, count - whole);
  if (is_fixed) return exponent_digits + 2;
  field.put(number.exponent > 0 ? "E+" : "E-", 2);
  field.put_integer(__builtin_abs(number.exponent - 1), exponent_digits);
  return 0;
}

[[noreturn]] void refuse(const Statement& statement, const char* what, int number) {
  gangway_fail(2, "%s:%d: the device cannot write %s %d", statement.file, statement.line, what,
               number);
}

void check_real_kind(const Statement& statement, int kind) {
  if (kind != 4 && kind != 8) refuse(statement, "a real of kind", kind);
}

}  // namespace

extern "C" {

void _gfortran_st_write(Statement* statement) {
  if (statement->unit != output_unit && statement->unit != error_unit)
    refuse(*statement, "to unit", statement->unit);
  if (statement->flags & has_status) *statement->status = 0;
  statement->length = 0;
  statement->follows_text = false;
}

[[gnu::noinline]] void _gfortran_st_write_done(Statement* statement) {
  put(*statement, '\n');
  flush(*statement);
}

[[gnu::noinline]] void _gfortran_transfer_integer_write(Statement* statement, const char* item,
                                                        int kind) {
  __int128 n = item[kind - 1] & 0x80 ? -1 : 0;
  __builtin_memcpy(&n, item, kind);
  Field field;
  field.put_integer(n, 1);
  constexpr int widths[] = {4, 6, 11, 20, 40};
  put_right(*statement, field, widths[__builtin_ctz(kind)]);
}

[[gnu::noinline]] void _gfortran_transfer_logical_write(Statement* statement, const char* item,
                                                        int /*kind*/) {
  Field field;
  field.put(*item ? 'T' : 'F');
  put_right(*statement, field, 1);
}

[[gnu::noinline]] void _gfortran_transfer_real_write(Statement* statement, const char* item,
                                                     int kind) {
  check_real_kind(*statement, kind);
  Field field;
  field.put("     ", put_real(field, item, kind, false));
  put_right(*statement, field, real_format(kind).width);
}

[[gnu::noinline]] void _gfortran_transfer_complex_write(Statement* statement, const char* item,
                                                        int kind) {
  check_real_kind(*statement, kind);
  Field field;
  field.put('(');
  put_real(field, item, kind, true);
  field.put(',');
  put_real(field, item + kind, kind, true);
  field.put(')');
  put_right(*statement, field, 2 * real_format(kind).width + 3);
}

// Nothing separates two strings.
[[gnu::noinline]] void _gfortran_transfer_character_write(Statement* statement, const char* text,
                                                          Index length) {
  if (!statement->follows_text) put(*statement, ' ');
  for (Index i = 0; i < length; i++) put(*statement, text[i]);
  statement->follows_text = true;
}

void _gfortran_transfer_array_write(Statement* statement, const Array* array, int kind,
                                    Index length) {
  for (Index i = 0, count = array->size(); i < count; i++) {
    const char* item = array->element(i);
    switch (array->category) {
      case Category::integer: _gfortran_transfer_integer_write(statement, item, kind); break;
      case Category::logical: _gfortran_transfer_logical_write(statement, item, kind); break;
      case Category::real: _gfortran_transfer_real_write(statement, item, kind); break;
      case Category::complex: _gfortran_transfer_complex_write(statement, item, kind); break;
      default:
        if (kind != 1) refuse(*statement, "characters of kind", kind);
        _gfortran_transfer_character_write(statement, item, length);
    }
  }
}

}  // extern "C"

}  // namespace gangway::fortran

#pragma omp end declare target
