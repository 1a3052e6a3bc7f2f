// SPDX-License-Identifier: GPL-3.0-or-later WITH GCC-exception-3.1
// Places in the user's source.
#pragma once

#include <string>
#include <string_view>

namespace gangway::runtime {

// There is one Site for each place, and it lasts as long as the process, so a pointer to it may
// outlive the library that it came from.
struct Site {
  std::string file;
  unsigned line = 0;

  static const Site& at(std::string_view file, unsigned line);
  // "file:line"; a null site stands for the calls of API routines.
  static std::string name(const Site* site);
};

}  // namespace gangway::runtime
