// SPDX-License-Identifier: GPL-3.0-or-later WITH GCC-exception-3.1
// Which driver serves this process.
#pragma once

#include <filesystem>
#include <memory>

#include "libgomp-plugin/driver.h"

namespace gangway::runtime {

// The real path of the program or library that holds this code.
std::filesystem::path own_file();

// The driver that GANGWAY_DEVICE asks for, or null if that is a GPU and there is none.  The CPU
// device is a library of its own in `support_folder`, which other runs never load.
std::unique_ptr<Driver> open_driver(const std::filesystem::path& support_folder);

// What that library exports.
extern "C" void gangway_open_cpu_driver(unsigned device_count, std::unique_ptr<Driver>* driver);

}  // namespace gangway::runtime
