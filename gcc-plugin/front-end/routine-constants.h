// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "gcc-plugin/gcc.h"

namespace gangway::plugin {

// GCC rejects an OpenACC routine that names a global variable in no `declare` directive, even a
// constant table, a Fortran `parameter` or a type's vtable.  This declares those for the user, if
// the function is a routine.
void declare_constants_of_routine(tree function);

}  // namespace gangway::plugin
