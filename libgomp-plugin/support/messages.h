// SPDX-License-Identifier: GPL-3.0-or-later WITH GCC-exception-3.1
// What the runtime says to the user, and how it ends a program.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <type_traits>

namespace gangway::runtime {

// Joins text and integers, whatever the program's locale.
template <class... Parts>
std::string concat(const Parts&... parts) {
  std::string text;
  const auto append = [&text]<class Part>(const Part& part) {
    if constexpr (std::is_integral_v<Part>)
      text += std::to_string(part);
    else
      text += part;
  };
  (append(parts), ...);
  return text;
}

// Such as "512 B" and "1.5 MiB".
std::string format_bytes(std::size_t bytes);

// Writes "gangway: LINE" to standard error, in one piece.
void say(std::string_view line);

// Writes out what the host's Fortran code has printed, so that the device's output comes after it.
void flush_fortran_output();

// Ends the process after writing out the program's buffered output, and then `last_words`.  It runs
// no exit handlers: libgomp's would wait for a lock that the caller may hold.  Of several threads
// that call it, one is heard.
[[noreturn]] void end_program(int status, std::string_view last_words);
[[noreturn]] void fatal(std::string_view message, int status = 1);

}  // namespace gangway::runtime
