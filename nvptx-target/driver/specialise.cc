// SPDX-License-Identifier: GPL-3.0-or-later
// specialise FACT... reads a kernel's IR on standard input, and writes the PTX of a variant.  The
// runtime starts it, so that a user's process need not hold the compiler.
#include <filesystem>
#include <iostream>
#include <sstream>

#include "nvptx-target/ir/text.h"
#include "nvptx-target/pipeline.h"

int main(int argc, char** argv) try {
  std::ostringstream text;
  text << std::cin.rdbuf();
  gangway::Options options;
  options.libdevice =
      std::filesystem::read_symlink("/proc/self/exe").parent_path() / "libdevice.ptx";
  std::cout << gangway::compile_variant(gangway::ir::parse(text.view(), "the kernel"),
                                        {argv + 1, argv + argc}, options);
  return std::cout.flush() ? 0 : 1;
} catch (const std::exception& error) {
  std::cerr << "specialise: " << error.what() << '\n';
  return 1;
}
