// SPDX-License-Identifier: GPL-3.0-or-later WITH GCC-exception-3.1
// The C library's output and termination functions, over the runtime's services.
#include <stdarg.h>
#include <stddef.h>
#include <string.h>

#include "nvptx-target/device-lib/services.h"

// The C library's headers would make some of these functions macros or inline.
typedef struct File {
  char unused;
} FILE;

#pragma omp declare target

static FILE standard_output;
static FILE standard_error;
FILE* stdout = &standard_output;
FILE* stderr = &standard_error;

// A stream of the host's means nothing here.
static enum GangwayStream stream_of(const FILE* file) {
  return file == &standard_output ? gangway_standard_output : gangway_standard_error;
}

int gangway_printed_length(const char* format, va_list arguments);

int vfprintf(FILE* file, const char* format, va_list arguments) {
  gangway_vprint(stream_of(file), format, arguments);
  return gangway_printed_length(format, arguments);
}

int vprintf(const char* format, va_list arguments) {
  return vfprintf(&standard_output, format, arguments);
}

// The body of a function whose last named parameter is `format`.
#define PRINT_TO(file)                                    \
  va_list arguments;                                      \
  va_start(arguments, format);                            \
  const int result = vfprintf((file), format, arguments); \
  va_end(arguments);                                      \
  return result

int printf(const char* format, ...) { PRINT_TO(&standard_output); }

int fprintf(FILE* file, const char* format, ...) { PRINT_TO(file); }

int __printf_chk(__attribute__((unused)) int level, const char* format, ...) {
  PRINT_TO(&standard_output);
}

int __fprintf_chk(FILE* file, __attribute__((unused)) int level, const char* format, ...) {
  PRINT_TO(file);
}

int __vprintf_chk(__attribute__((unused)) int level, const char* format, va_list arguments) {
  return vprintf(format, arguments);
}

int __vfprintf_chk(FILE* file, __attribute__((unused)) int level, const char* format,
                   va_list arguments) {
  return vfprintf(file, format, arguments);
}

size_t fwrite(const void* items, size_t size, size_t count, FILE* file) {
  gangway_write(stream_of(file), items, size * count);
  return size == 0 ? 0 : count;
}

int fputs(const char* text, FILE* file) { return (int)fwrite(text, 1, strlen(text), file); }

int puts(const char* text) {
  gangway_print(gangway_standard_output, "%s\n", text);
  return (int)strlen(text) + 1;
}

int fputc(int character, FILE* file) {
  const unsigned char byte = character;
  fwrite(&byte, 1, 1, file);
  return byte;
}

int putc(int character, FILE* file) { return fputc(character, file); }

int putchar(int character) { return fputc(character, &standard_output); }

int fflush(__attribute__((unused)) FILE* file) { return 0; }

void abort(void) { gangway_fail(gangway_aborted, "device code called abort"); }

void exit(int status) { gangway_stop(status, "%s", ""); }

void _exit(int status) { exit(status); }

void _Exit(int status) { exit(status); }

void __assert_fail(const char* assertion, const char* file, unsigned line, const char* function) {
  gangway_fail(gangway_aborted, "assertion '%s' failed on the device, at %s:%u in %s", assertion,
               file, line, function);
}

#pragma omp end declare target
