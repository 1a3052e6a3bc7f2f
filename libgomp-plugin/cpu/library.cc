// SPDX-License-Identifier: GPL-3.0-or-later WITH GCC-exception-3.1
// The entry point of libgangway-cpu.so.
#include "libgomp-plugin/support/platform.h"

namespace gangway::runtime {

void gangway_open_cpu_driver(unsigned device_count, std::unique_ptr<Driver>* driver) {
  *driver = open_cpu_driver(device_count);
}

}  // namespace gangway::runtime
