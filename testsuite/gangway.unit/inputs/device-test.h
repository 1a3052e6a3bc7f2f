// SPDX-License-Identifier: GPL-3.0-or-later
// For tests that use a device through the driver interface.
#pragma once

#include <sys/wait.h>
#include <unistd.h>

#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <iterator>
#include <vector>

#include "libgomp-plugin/support/platform.h"
#include "testsuite/lib/check.h"

namespace gangway::runtime {

// The settings are read once, so each set of them needs a process.
template <class Test>
bool succeeds_with(std::vector<std::pair<const char*, const char*>> variables, Test test) {
  const pid_t child = fork();
  if (child == 0) {
    for (const auto& [name, value] : variables) setenv(name, value, 1);
    test();
    std::exit(0);
  }
  int status = 0;
  CHECK(waitpid(child, &status, 0) == child);
  if (status != 0) {
    for (const auto& [name, value] : variables) fprintf(stderr, "failed with %s=%s\n", name, value);
  }
  return status == 0;
}

inline std::unique_ptr<Driver> cpu_driver() {
  setenv("GANGWAY_DEVICE", "cpu", 1);
  return open_driver(own_file().parent_path() / "../../lib/gangway");
}

inline std::unique_ptr<Module> load_ptx(Device& device, std::string_view ptx) {
  return device.load(device.compile(ptx));
}

// Each argument takes eight bytes.
template <class... Arguments>
void launch(Stream& stream, Kernel& kernel, const Geometry& geometry, Arguments... arguments) {
  const std::array<std::uint64_t, sizeof...(Arguments)> words{
      static_cast<std::uint64_t>(arguments)...};
  stream.launch(kernel, geometry, std::as_bytes(std::span(words)));
}

}  // namespace gangway::runtime
