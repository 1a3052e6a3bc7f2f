// SPDX-License-Identifier: GPL-3.0-or-later WITH GCC-exception-3.1
// What each device has to repeat of the code that initializes a C++ program's `declare` variables.
// Most of it runs before any device is open, so it is kept, in its order.
#pragma once

#include "libgomp-plugin/entry/accelerator.h"

namespace gangway::runtime {

// Loads the image if need be, and brings its variables as far as the host's have come.
const Program& load_and_initialize(Accelerator& device, const image::Registration& registration);

}  // namespace gangway::runtime
