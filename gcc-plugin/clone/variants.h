// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "gcc-plugin/trees.h"

namespace gangway::plugin {

// The function that a call of `callee` in the current function means on the device.  GCC leaves a
// placeholder where the choice among `declare variant`s depends on the device.
tree device_variant(tree callee);

// A pass for before omplower.  Without it GCC takes a static or inline candidate for unused, drops
// it, and crashes when the time comes to choose.
opt_pass* make_variant_keeping_pass();

}  // namespace gangway::plugin
