// SPDX-License-Identifier: GPL-3.0-or-later WITH GCC-exception-3.1
// Fortran's allocatable arrays in an OpenACC `declare` directive.  GCC puts only the descriptor on
// the device, though each allocation is to be there too.  No directive can tell whether that was
// made at once, so it is made before the next.
#pragma once

#include <cstdint>

namespace gangway::runtime::allocatables {

// Brings the current device up to date with those that compiled code has named.
void follow();
// For a variable whose library is being unloaded.
void forget(std::uintptr_t descriptor);

}  // namespace gangway::runtime::allocatables
