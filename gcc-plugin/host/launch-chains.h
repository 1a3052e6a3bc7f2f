// SPDX-License-Identifier: GPL-3.0-or-later
// Lets a launch return before its region is complete, where the host cannot tell the difference
// before its next launch.  The device then goes from one region to the next without a pause.
#pragma once

#include "gcc-plugin/gcc.h"

namespace gangway::plugin {

// Runs after directives have been noted.
opt_pass* make_launch_chains_pass(gcc::context* context);

}  // namespace gangway::plugin
