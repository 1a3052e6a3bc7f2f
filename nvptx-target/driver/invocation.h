// SPDX-License-Identifier: GPL-3.0-or-later
// What GCC's lto-wrapper asks of mkoffload.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "nvptx-target/pipeline.h"

namespace gangway::driver {

struct Invocation {
  std::vector<std::string> objects;
  std::string output;
  std::string dump_base;     // begins the names of the files that -save-temps keeps
  std::string remarks_file;  // as -fopt-info names it; empty for no remarks
  bool save_temps = false;
  bool relocatable = false;   // gcc -r
  std::string static_option;  // -static or -static-pie, if the link has one
  Options options;
};

// Reads the arguments, and the options of the whole link from the environment.
Invocation read_invocation(std::span<char* const> arguments);

}  // namespace gangway::driver
