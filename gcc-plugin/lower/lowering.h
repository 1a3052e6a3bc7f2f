// SPDX-License-Identifier: GPL-3.0-or-later
// The pass that runs before GCC's own lowering of directives.  It turns each offloaded body into
//
//     if (on_device ()) { a copy, lowered to the markers of markers.h } else { the original }
//
// Only here are loop nests and clauses still whole.
#pragma once

#include "gcc-plugin/gcc.h"

namespace gangway::plugin {

opt_pass* make_lowering_pass();
// These two enclose GCC's lowering, and keep it from copying each `simd` loop for its own nvptx
// back end.  Nothing here would run that copy, and GCC crashes on some bodies in making it.
opt_pass* make_target_hiding_pass();
opt_pass* make_target_showing_pass();
// Has to follow GCC's lowering; see map-kinds.h.
opt_pass* make_map_kinds_pass();

}  // namespace gangway::plugin
