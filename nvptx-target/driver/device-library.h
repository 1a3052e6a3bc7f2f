// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <filesystem>
#include <vector>

#include "nvptx-target/ir/ir.h"

namespace gangway::driver {

// The units of device-lib.ir, with only the definitions that the objects or the passes may need.
std::vector<ir::Module> read_device_library(const std::filesystem::path& path,
                                            const std::vector<ir::Module>& objects);

}  // namespace gangway::driver
