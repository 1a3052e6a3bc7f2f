// SPDX-License-Identifier: GPL-3.0-or-later
// If a region names a variable that lives in a frame, GCC also maps the whole frame; or in an
// internal procedure, only the pointer to it.
#pragma once

#include "gcc-plugin/gcc.h"

namespace gangway::plugin {

// A region gets the frame only if it needs that, and then as a private copy if the procedures that
// it calls only read scalars.
void repair_frames(gimple_seq* body);

}  // namespace gangway::plugin
