// SPDX-License-Identifier: GPL-3.0-or-later WITH GCC-exception-3.1
// The affinity format, and the text that it gives for a thread.
#include <cstdlib>
#include <cstring>

#include "nvptx-target/device-lib/openmp/team.h"
#include "nvptx-target/device-lib/services.h"

namespace gangway::openmp {

#pragma omp declare target

namespace {

struct Text {
  const char* data;
  std::size_t size;
};

Text from_c(const char* text) { return {text, text ? std::strlen(text) : 0}; }

// The format that the program has set, on the heap.
Text chosen_format;

Text current_format() {
  return chosen_format.data ? chosen_format : from_c("level %L thread %i affinity %A");
}

void set_format(Text format) {
  std::free(const_cast<char*>(chosen_format.data));
  void* copy = std::memcpy(allocate(format.size), format.data, format.size);
  chosen_format = {static_cast<char*>(copy), format.size};
}

// Counts all that is put, and keeps as much as fits.
struct Output {
  char* buffer;
  std::size_t room;
  std::size_t size = 0;

  void put(char c, std::size_t times = 1) {
    for (; times != 0; times--, size++)
      if (size < room) buffer[size] = c;
  }
  void put(Text text) {
    for (std::size_t i = 0; i < text.size; i++) put(text.data[i]);
  }
};

// For a C string of `room` bytes.
template <class Write>
std::size_t write_for_c(char* buffer, std::size_t room, Write write) {
  Output out{buffer, room};
  write(out);
  if (room != 0) buffer[smaller(out.size, room - 1)] = 0;
  return out.size;
}

template <class Write>
int write_for_fortran(char* buffer, std::size_t room, Write write) {
  Output out{buffer, room};
  write(out);
  if (out.size < room) std::memset(buffer + out.size, ' ', room - out.size);
  return static_cast<int>(out.size);
}

// The letter for a field's long name, or 0.
char letter_of(Text name) {
  // Each is a letter, then its name.
  static constexpr char fields[][20] = {"tteam_num",        "Tnum_teams",   "Lnesting_level",
                                        "nthread_num",      "Nnum_threads", "aancestor_tnum",
                                        "inative_thread_id"};
  for (const char* field : fields)
    if (std::strlen(field + 1) == name.size && std::memcmp(field + 1, name.data, name.size) == 0)
      return field[0];
  return 0;
}

// A GPU has no host name, process or set of processors to tell.
bool find_value(char letter, int& value) {
  switch (letter) {
    case 't': value = static_cast<int>(team.number); return true;
    case 'T': value = static_cast<int>(team.count); return true;
    case 'L': value = static_cast<int>(level()); return true;
    case 'n': value = static_cast<int>(member_number()); return true;
    case 'N': value = static_cast<int>(member_count()); return true;
    case 'i': value = static_cast<int>(thread_index()); return true;
    case 'a':
      value = level() == 0 ? -1 : level() == 2 ? static_cast<int>(thread_index()) : 0;
      return true;
    default: return false;
  }
}

void put_field(Output& out, char letter, std::size_t width, bool is_right, bool has_zeros) {
  constexpr std::size_t most_digits = 10;
  char digits[most_digits];
  Text text = from_c("undefined");
  int value = 0;
  const bool is_number = find_value(letter, value);
  if (is_number) {
    char* first = digits + most_digits;
    for (int rest = value < 0 ? -value : value; rest != 0 || first == digits + most_digits;
         rest /= 10)
      *--first = static_cast<char>('0' + rest % 10);
    text = {first, static_cast<std::size_t>(digits + most_digits - first)};
  }
  const std::size_t padding = width - smaller(width, text.size + (value < 0));
  has_zeros &= is_number;
  if (is_right && !has_zeros) out.put(' ', padding);
  if (value < 0) out.put('-');
  if (has_zeros) out.put('0', padding);
  out.put(text);
  if (!is_right) out.put(' ', padding);
}

// A field is %[[[0].]width]letter, or the same with {name}.
[[gnu::noinline]] void capture(Output& out, Text format) {
  if (format.size == 0) format = current_format();
  const char* const end = format.data + format.size;
  const char* at = format.data;
  const auto take = [&](char c) { return at != end && *at == c && ++at; };
  while (at != end) {
    if (!take('%') || (at != end && *at == '%')) {
      out.put(*at++);
      continue;
    }
    const bool has_zeros = take('0');
    const bool is_right = take('.') || has_zeros;
    std::size_t width = 0;
    for (; at != end && *at >= '0' && *at <= '9'; ++at) width = width * 10 + (*at - '0');
    char letter = 0;
    if (take('{')) {
      Text name{at, 0};
      for (; at != end && !take('}'); ++at) name.size++;
      letter = letter_of(name);
    } else if (at != end) {
      letter = *at++;
    }
    put_field(out, letter, width, is_right, has_zeros);
  }
}

void display(Text format) {
  Output measure{nullptr, 0};
  capture(measure, format);
  Output line{static_cast<char*>(allocate(measure.size + 1)), measure.size + 1};
  capture(line, format);
  line.put('\n');
  gangway_write(gangway_standard_error, line.buffer, line.size);
  std::free(line.buffer);
}

}  // namespace

extern "C" {

void omp_set_affinity_format(const char* format) { set_format(from_c(format)); }
void omp_set_affinity_format_(const char* format, std::size_t size) { set_format({format, size}); }

void omp_display_affinity(const char* format) { display(from_c(format)); }
void omp_display_affinity_(const char* format, std::size_t size) { display({format, size}); }

std::size_t omp_get_affinity_format(char* buffer, std::size_t room) {
  return write_for_c(buffer, room, [](Output& out) { out.put(current_format()); });
}

int omp_get_affinity_format_(char* buffer, std::size_t room) {
  return write_for_fortran(buffer, room, [](Output& out) { out.put(current_format()); });
}

std::size_t omp_capture_affinity(char* buffer, std::size_t room, const char* format) {
  return write_for_c(buffer, room, [&](Output& out) { capture(out, from_c(format)); });
}

int omp_capture_affinity_(char* buffer, const char* format, std::size_t room, std::size_t size) {
  return write_for_fortran(buffer, room, [&](Output& out) { capture(out, {format, size}); });
}
}

#pragma omp end declare target

}  // namespace gangway::openmp
