// SPDX-License-Identifier: GPL-3.0-or-later WITH GCC-exception-3.1
#include "libgomp-plugin/support/messages.h"

#include <dlfcn.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <chrono>
#include <cstdint>
#include <cstdio>
#include <iostream>

#include "libgomp-plugin/support/time-limit.h"

namespace gangway::runtime {
namespace {

using FlushUnit = void (*)(const std::int32_t* unit);  // or all of them, for null

FlushUnit fortran_flush() {
  return reinterpret_cast<FlushUnit>(dlsym(RTLD_DEFAULT, "_gfortran_flush_i4"));
}

}  // namespace

std::string format_bytes(std::size_t bytes) {
  constexpr std::array units{"KiB", "MiB", "GiB", "TiB", "PiB", "EiB"};
  if (bytes < 1024) return concat(bytes, " B");
  std::size_t unit = 0;
  for (; bytes >= std::size_t{1024} * 1024; bytes /= 1024) ++unit;
  const std::size_t tenths = (bytes * 10 + 512) / 1024;
  return concat(tenths / 10, ".", tenths % 10, " ", units.at(unit));
}

void say(std::string_view line) {
  const std::string text = concat("gangway: ", line, "\n");
  std::fwrite(text.data(), 1, text.size(), stderr);
}

void flush_fortran_output() {
  static constexpr std::int32_t output_unit = 6;
  // libgfortran buffers only what goes to a regular file.
  static const FlushUnit flush = [] {
    struct stat file {};
    return fstat(STDOUT_FILENO, &file) == 0 && S_ISREG(file.st_mode) ? fortran_flush() : nullptr;
  }();
  // A file may be locked for long, by a thread that reads it or by the statement that offloaded.
  if (flush != nullptr)
    finishes_within(std::chrono::milliseconds(200), [] { flush(&output_unit); });
}

void end_program(int status, std::string_view last_words) {
  static std::atomic_flag ending;
  while (ending.test_and_set()) pause();

  finishes_within(std::chrono::seconds(2), [] {
    std::cout.flush();
    std::fflush(nullptr);
    if (const FlushUnit flush = fortran_flush()) flush(nullptr);
  });

  [[maybe_unused]] const auto written = write(STDERR_FILENO, last_words.data(), last_words.size());
  _exit(status);
}

void fatal(std::string_view message, int status) {
  end_program(status, concat("gangway: error: ", message, "\n"));
}

}  // namespace gangway::runtime
