// SPDX-License-Identifier: GPL-3.0-or-later
// Fortran's allocatable arrays in an OpenACC `declare` directive, whose descriptors and device
// memory the runtime keeps up to date once it knows of them.
#pragma once

#include "gcc-plugin/gcc.h"

namespace gangway::plugin {

// Tells the runtime of each, before any directive that names it, and at the start of a procedure
// that may allocate it.
void watch_declared_allocatables(gimple_seq* body);

}  // namespace gangway::plugin
