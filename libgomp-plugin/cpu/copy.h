// SPDX-License-Identifier: GPL-3.0-or-later WITH GCC-exception-3.1
// Copies between the host's memory and the device's.
#pragma once

#include <cstddef>

#include "libgomp-plugin/cpu/workers.h"

namespace gangway::runtime::cpu {

// The two ranges may overlap.  With `if_different`, nothing is written where all bytes are equal.
void copy_memory(Workers& workers, std::byte* to, const std::byte* from, std::size_t bytes,
                 bool if_different);

}  // namespace gangway::runtime::cpu
