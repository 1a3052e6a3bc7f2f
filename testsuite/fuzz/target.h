// SPDX-License-Identifier: GPL-3.0-or-later
// What the libFuzzer targets share.  Each defines try_input, and catches only the errors that its
// reader may raise.
#pragma once

#include <sys/mman.h>
#include <unistd.h>

#include <cstdint>
#include <string>
#include <string_view>

#include "check.h"

void try_input(std::string_view input);

// NOLINTNEXTLINE(readability-identifier-naming,misc-definitions-in-headers)
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  try_input({reinterpret_cast<const char*>(data), size});
  return 0;
}

// The path of a file with these contents, until the next call.
inline std::string file_with(std::string_view contents) {
  static const int file = memfd_create("input", 0);
  CHECK(ftruncate(file, 0) == 0 &&
        pwrite(file, contents.data(), contents.size(), 0) == std::ssize(contents));
  return "/proc/self/fd/" + std::to_string(file);
}
