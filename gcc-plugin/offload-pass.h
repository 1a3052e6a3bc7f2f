// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "gcc-plugin/auto/plain-loops.h"

namespace gangway::plugin {

// The simple IPA pass that compiles a unit's device code into its object, and then takes that code
// out of the host's functions.  It needs SSA form, before any optimisation.
opt_pass* make_offload_pass(gcc::context* context, AutoMode mode);

}  // namespace gangway::plugin
