// SPDX-License-Identifier: GPL-3.0-or-later WITH GCC-exception-3.1
// `stop`, `error stop` and gfortran's run-time checks, with libgfortran's words and exit statuses.
#include <stdarg.h>
#include <stdbool.h>
#include <stddef.h>

#include "nvptx-target/device-lib/services.h"

#pragma omp declare target

void _gfortran_stop_numeric(int code, bool quiet) {
  gangway_stop(code, quiet ? "" : "STOP %d\n", code);
}

void _gfortran_stop_string(const char* text, size_t length, bool quiet) {
  gangway_stop(0, quiet || !text ? "" : "STOP %.*s\n", (int)length, text);
}

void _gfortran_error_stop_numeric(int code, bool quiet) {
  gangway_stop(code, quiet ? "" : "ERROR STOP %d\n", code);
}

void _gfortran_error_stop_string(const char* text, size_t length, bool quiet) {
  gangway_stop(1, quiet ? "" : "ERROR STOP %.*s\n", (int)length, text);
}

void _gfortran_abort(void) { __builtin_abort(); }

enum { longest_format = 512 };

// A file's name may hold a percent sign, which the format must not take for a conversion.
static size_t append(char* format, size_t length, const char* text, bool is_literal) {
  for (; *text && length + 2 < longest_format; text++) {
    if (is_literal && *text == '%') format[length++] = '%';
    format[length++] = *text;
  }
  format[length] = 0;
  return length;
}

__attribute__((noinline)) static const char* compose(char* format, const char* place,
                                                     const char* heading, const char* message) {
  size_t length = append(format, 0, place, true);
  length = append(format, length, heading, true);
  length = append(format, length, message, false);
  append(format, length, "\n", true);
  return format;
}

__attribute__((noinline)) void _gfortran_runtime_error(const char* message, ...) {
  char format[longest_format];
  va_list arguments;
  va_start(arguments, message);
  gangway_vstop(2, compose(format, "", "Fortran runtime error: ", message), arguments);
}

__attribute__((noinline)) void _gfortran_runtime_error_at(const char* place, const char* message,
                                                          ...) {
  char format[longest_format];
  va_list arguments;
  va_start(arguments, message);
  gangway_vstop(2, compose(format, place, "\nFortran runtime error: ", message), arguments);
}

__attribute__((noinline)) void _gfortran_os_error_at(const char* place, const char* message, ...) {
  char format[longest_format];
  va_list arguments;
  va_start(arguments, message);
  gangway_vstop(1, compose(format, place, ": ", message), arguments);
}

__attribute__((noinline)) void _gfortran_runtime_warning_at(const char* place, const char* message,
                                                            ...) {
  char format[longest_format];
  va_list arguments;
  va_start(arguments, message);
  gangway_vprint(gangway_standard_error,
                 compose(format, place, "\nFortran runtime warning: ", message), arguments);
  va_end(arguments);
}

#pragma omp end declare target
