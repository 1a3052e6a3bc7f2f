// SPDX-License-Identifier: GPL-3.0-or-later WITH GCC-exception-3.1
// The `declare` variables that the host has initialised by running code, by their host addresses.
// A device's copy of one starts as the host's is when the image is loaded.
#pragma once

#include <cstdint>

namespace gangway::runtime::constructed_variables {

// Returns whether some image has been loaded already, which may have missed the variable.
bool add(std::uintptr_t address);
void forget(std::uintptr_t address);
// For each variable of an image that is being loaded.
bool must_be_copied(std::uintptr_t address);

}  // namespace gangway::runtime::constructed_variables
