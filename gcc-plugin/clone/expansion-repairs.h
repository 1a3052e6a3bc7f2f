// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

namespace gangway::plugin {

// Mends, in the current function, what GCC gets wrong as it expands OpenMP's loops, and the host
// gets away with.
void repair_expansion();

}  // namespace gangway::plugin
