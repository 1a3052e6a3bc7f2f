// SPDX-License-Identifier: GPL-3.0-or-later WITH GCC-exception-3.1
// Output and the end of the program, as records in the runtime's log; the device's number; a clock.
#include "nvptx-target/device-lib/services.h"

#include <stdarg.h>
#include <stddef.h>
#include <string.h>

#include "nvptx-target/device-lib/services-internal.h"

#pragma omp declare target

// A record is put together twice: once with no log, to measure it.
struct Writer {
  volatile struct GangwayLog* log;
  uint64_t start;
  uint64_t words;
};

// The rest of a record that would fill the whole log is left out.
static void put_word(struct Writer* writer, uint64_t word) {
  if (writer->words == gangway_log_words) return;
  if (writer->log != NULL)
    writer->log->words[(writer->start + writer->words) % gangway_log_words] = word;
  ++writer->words;
}

static void put_text(struct Writer* writer, const char* text, size_t length) {
  put_word(writer, length);
  for (size_t at = 0; at < length; at += 8) {
    uint64_t word = 0;
    for (size_t byte = 0; byte < 8 && at + byte < length; ++byte)
      word |= (uint64_t)(unsigned char)text[at + byte] << 8 * byte;
    put_word(writer, word);
  }
}

static void put_string(struct Writer* writer, const char* string, int precision) {
  string = or_null_text(string);
  put_text(writer, string, strnlen(string, most_bytes(precision)));
}

static void put_formatted(struct Writer* writer, const char* format, va_list arguments) {
  put_string(writer, format, -1);
  for (const char* at = format; *at != 0;) {
    if (*at++ != '%') continue;
    const struct GangwayConversion conversion = gangway_read_conversion(at - 1);
    at = conversion.end;
    int star = 0;
    for (int count = 0; count < conversion.stars; ++count) {
      star = va_arg(arguments, int);
      put_word(writer, star);
    }
    if (conversion.argument == gangway_argument_int)
      put_word(writer, va_arg(arguments, int));
    else if (conversion.argument == gangway_argument_string)
      put_string(writer, va_arg(arguments, const char*),
                 conversion.precision == -2 ? star : conversion.precision);
    else if (conversion.argument != gangway_argument_none)
      put_word(writer, va_arg(arguments, uint64_t));  // on the device, a double's place too
  }
}

static void pause_briefly(void) { __asm__ volatile("nanosleep.u32 20000;" ::: "memory"); }

static void fence_with_host(void) { __asm__ volatile("membar.sys;" ::: "memory"); }

// Makes room for the record that `writer` has measured, and starts it over there.
static void reserve(struct Writer* writer) {
  __asm__ volatile(GANGWAY_LOG_MARKER);
  struct GangwayServices* block = services();
  writer->log = (struct GangwayLog*)block->log_address;
  writer->start = __atomic_fetch_add(&block->write_position, writer->words, __ATOMIC_RELAXED);
  while (writer->start + writer->words - writer->log->read_position > gangway_log_words)
    pause_briefly();
  fence_with_host();
}

// A record without arguments holds `length` bytes of `text` as they are.
__attribute__((noinline)) static void append(enum GangwayRecord kind, int number, const char* text,
                                             size_t length, va_list* arguments) {
  struct Writer writer = {NULL, 0, 0};
  for (;; reserve(&writer)) {
    writer.words = 1;
    put_word(&writer, number);
    if (arguments == NULL) {
      put_text(&writer, text, length);
    } else {
      va_list copy;
      va_copy(copy, *arguments);
      put_formatted(&writer, text, copy);
      va_end(copy);
    }
    if (writer.log != NULL) break;
  }
  fence_with_host();
  writer.log->words[writer.start % gangway_log_words] =
      gangway_record_header(writer.start, writer.words, kind);
  // A fault that follows must find the record in the host's memory.
  fence_with_host();
}

void gangway_write(enum GangwayStream stream, const char* text, size_t length) {
  const size_t most = gangway_log_words;
  for (size_t at = 0; at < length; at += most)
    append(gangway_record_write, stream, text + at, length - at < most ? length - at : most, NULL);
}

void gangway_vprint(enum GangwayStream stream, const char* format, va_list arguments) {
  va_list copy;
  va_copy(copy, arguments);
  append(gangway_record_print, stream, format, 0, &copy);
  va_end(copy);
}

void gangway_print(enum GangwayStream stream, const char* format, ...) {
  va_list arguments;
  va_start(arguments, format);
  append(gangway_record_print, stream, format, 0, &arguments);
  va_end(arguments);
}

// A trap stops every thread, so none may trap before the first has had its say.
__attribute__((noinline, noreturn)) static void end_program(enum GangwayRecord kind, int status,
                                                            const char* format,
                                                            va_list* arguments) {
  struct GangwayServices* block = services();
  if (__atomic_exchange_n(&block->ending, 1, __ATOMIC_RELAXED) == 0) {
    append(kind, status, format, 0, arguments);
    *(volatile uint32_t*)&block->ended = 1;
  }
  while (*(volatile uint32_t*)&block->ended == 0) pause_briefly();
  __builtin_trap();
}

__attribute__((noinline)) void gangway_fail(int status, const char* format, ...) {
  va_list arguments;
  va_start(arguments, format);
  end_program(gangway_record_fail, status, format, &arguments);
}

__attribute__((noinline)) void gangway_stop(int status, const char* format, ...) {
  va_list arguments;
  va_start(arguments, format);
  end_program(gangway_record_stop, status, format, &arguments);
}

__attribute__((noinline)) void gangway_vstop(int status, const char* format, va_list arguments) {
  va_list copy;
  va_copy(copy, arguments);
  end_program(gangway_record_stop, status, format, &copy);
}

int gangway_device_number(void) { return services()->device_number; }

int gangway_device_count(void) { return services()->device_count; }

int gangway_cancellation(void) { return services()->cancellation; }

unsigned long long gangway_nanoseconds(void) {
  unsigned long long now;
  __asm__ volatile("mov.u64 %0, %%globaltimer;" : "=r"(now));
  return now;
}

#pragma omp end declare target
