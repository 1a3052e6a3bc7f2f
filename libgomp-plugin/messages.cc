// SPDX-License-Identifier: GPL-3.0-or-later WITH GCC-exception-3.1
#include "libgomp-plugin/messages.h"

#include <dlfcn.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <chrono>
#include <cstdint>
#include <cstdio>
#include <iostream>
#include <semaphore>
#include <thread>

namespace gangway::runtime {
namespace {

void flush_program_output() {
  std::cout.flush();
  std::fflush(nullptr);
  using FlushUnit = void (*)(std::int32_t * unit);
  if (void* flush = dlsym(RTLD_DEFAULT, "_gfortran_flush_i4"))
    reinterpret_cast<FlushUnit>(flush)(nullptr);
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

void end_program(int status, std::string_view last_words) {
  static std::atomic_flag ending;
  while (ending.test_and_set()) pause();

  // A file may be locked for good, by a thread that reads it or by the statement that offloaded.
  static std::binary_semaphore flushed{0};
  std::thread([] {
    flush_program_output();
    flushed.release();
  }).detach();
  flushed.try_acquire_for(std::chrono::seconds(2));

  [[maybe_unused]] const auto written = write(STDERR_FILENO, last_words.data(), last_words.size());
  _exit(status);
}

void fatal(std::string_view message, int status) {
  end_program(status, concat("gangway: error: ", message, "\n"));
}

}  // namespace gangway::runtime
