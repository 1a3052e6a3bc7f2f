// SPDX-License-Identifier: GPL-3.0-or-later WITH GCC-exception-3.1
// The `declare` variables that the host has initialised by running code, by their host addresses.
// A device's copy of one starts as the host's is when the image is loaded.
#pragma once

#include <cstdint>
#include <string_view>

namespace gangway::runtime::constructed_variables {

// Called before and after the code that may set it.  Returns true if that has changed it and some
// image has been loaded already, which may have missed the variable.
bool observe(std::string_view variable);
void forget(std::uintptr_t address);
// For each variable of an image that is being loaded.
bool must_be_copied(std::uintptr_t address);

}  // namespace gangway::runtime::constructed_variables
