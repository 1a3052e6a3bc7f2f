// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

namespace gangway::plugin {

// GCC rejects an OpenACC routine that names a global variable in no `declare` directive, even a
// constant table, a Fortran `parameter` or a type's vtable.  This declares those for the user, once
// the unit is parsed.  Called from plugin_init.
void declare_constants_of_routines();

}  // namespace gangway::plugin
