// SPDX-License-Identifier: GPL-3.0-or-later
// libdevice.ptx, from which the emitter takes functions.
#include "nvptx-target/ptx/libdevice.h"

#include "nvptx-target/ir/diagnostic.h"
#include "testsuite/fuzz/target.h"

using namespace gangway;

void try_input(std::string_view input) try {
  const ptx::Libdevice library(file_with(input));
  for (const char* function : {"exp", "fmod", "frexp"}) {
    if (!library.provides(function)) continue;
    CHECK(library.definitions_for(ptx::Libdevice::symbol(function)).size() >=
          library.lines(function));
    if (library.is_pure(function))
      std::ignore = library.splice(function, {"%a", "%b"}, {{0, "%result"}});
  }
} catch (const CompileError&) {
  return;
}
