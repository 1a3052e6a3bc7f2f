// SPDX-License-Identifier: GPL-3.0-or-later
// gangway-info: devices, versions and paths.
#include <iostream>
#include <string_view>

#include "libgomp-plugin/support/libgomp.h"
#include "libgomp-plugin/support/messages.h"
#include "libgomp-plugin/support/platform.h"
#include "libgomp-plugin/support/settings.h"

namespace gangway::runtime {
namespace {

constexpr std::string_view usage = R"(Usage: gangway-info [OPTION]
Lists Gangway's versions and paths, and the devices that a program would see.

  --specs     print the path of the specs file, for gcc -specs=FILE
  --libdir    print the folder of the runtime's files
  --version   print Gangway's version
  --help      print this text
)";

std::filesystem::path support_folder() {
  return own_file().parent_path().parent_path() / "lib" / "gangway";
}

std::string specs_file() { return support_folder() / "gangway.specs"; }

void list_devices() {
  const std::unique_ptr<Driver> driver = open_driver(support_folder());
  const unsigned count = driver ? driver->device_count() : 0;
  if (count == 0)
    std::cout << "devices:       none; regions run on the host, or on the CPU device with "
                 "GANGWAY_DEVICE=cpu\n";
  for (unsigned ordinal = 0; ordinal < count; ++ordinal) {
    const DeviceProperties device = driver->properties(ordinal);
    std::cout << "device " << ordinal << ":      " << device.name << ", sm_"
              << device.compute_capability << ", " << device.multiprocessors << " multiprocessors, "
              << format_bytes(device.memory) << ", " << device.driver << '\n';
  }
}

void list_everything() {
  const std::string& cache = settings().cache_folder;
  std::cout << PACKAGE_STRING << "\n"
            << "for GCC:       " << GANGWAY_GCC_MAJOR << "\n"
            << "libgomp:       plugin interface " << libgomp::version() << "\n"
            << "specs:         " << specs_file() << "\n"
            << "runtime:       " << (support_folder() / "libgomp-plugin-nvptx.so.1").string()
            << "\n"
            << "code cache:    " << (cache.empty() ? "none" : cache) << std::endl;
  list_devices();
}

int run(std::span<char*> arguments) {
  const std::string_view option = arguments.size() == 2 ? arguments[1] : "";
  if (arguments.size() == 1) {
    list_everything();
  } else if (option == "--specs") {
    std::cout << specs_file() << '\n';
  } else if (option == "--libdir") {
    std::cout << support_folder().string() << '\n';
  } else if (option == "--version") {
    std::cout << PACKAGE_STRING << '\n';
  } else if (option == "--help") {
    std::cout << usage;
  } else {
    std::cerr << "gangway-info: error: unexpected argument '" << arguments.back() << "'\n" << usage;
    return 2;
  }
  return 0;
}

}  // namespace
}  // namespace gangway::runtime

int main(int argc, char** argv) {
  try {
    return gangway::runtime::run({argv, argv + argc});
  } catch (const std::exception& error) {
    std::cerr << "gangway-info: error: " << error.what() << '\n';
    return 1;
  }
}
