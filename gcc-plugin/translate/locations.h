// SPDX-License-Identifier: GPL-3.0-or-later
// Places in the user's source.  Code inlined from a system header counts as its call.
#pragma once

#include "gcc-plugin/gcc.h"

namespace gangway::plugin {

ir::Location location_of(location_t location);

// For a diagnostic: a note on each inlined call that leads to this place, each after a newline.
std::string inlining_notes(location_t location);

}  // namespace gangway::plugin
