// SPDX-License-Identifier: GPL-3.0-or-later WITH GCC-exception-3.1
#include "libgomp-plugin/support/platform.h"

#include <dlfcn.h>
#include <link.h>

#include "libgomp-plugin/support/messages.h"
#include "libgomp-plugin/support/settings.h"

namespace gangway::runtime {

std::filesystem::path own_file() {
  Dl_info symbol{};
  link_map* object = nullptr;
  dladdr1(reinterpret_cast<void*>(&own_file), &symbol, reinterpret_cast<void**>(&object),
          RTLD_DL_LINKMAP);
  std::error_code ignored;
  return std::filesystem::canonical(*object->l_name == 0 ? "/proc/self/exe" : object->l_name,
                                    ignored);
}

std::unique_ptr<Driver> open_driver(const std::filesystem::path& support_folder) {
  if (settings().device != DeviceChoice::cpu) return open_cuda_driver();

  void* library = dlopen((support_folder / "libgangway-cpu.so").c_str(), RTLD_LAZY);
  void* entry = library == nullptr ? nullptr : dlsym(library, "gangway_open_cpu_driver");
  if (entry == nullptr)
    throw std::runtime_error(concat("GANGWAY_DEVICE=cpu cannot load the CPU device: ", dlerror()));
  std::unique_ptr<Driver> driver;
  reinterpret_cast<decltype(&gangway_open_cpu_driver)>(entry)(settings().cpu_devices, &driver);
  return driver;
}

}  // namespace gangway::runtime
