// SPDX-License-Identifier: GPL-3.0-or-later WITH GCC-exception-3.1
// Puts into words where an access is.
#pragma once

#include "libgomp-plugin/driver.h"

namespace gangway::runtime::cpu {

// As in "is 8 bytes past the end of NAME", for the first of the nearest objects.  There must be
// one.
std::string describe_position(const Extent& access, std::span<const NamedExtent> objects);

}  // namespace gangway::runtime::cpu
