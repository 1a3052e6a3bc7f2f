// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "gcc-plugin/trees.h"

namespace gangway::plugin {

// The function that a call of `callee` in the current function means on the device.  GCC leaves a
// placeholder where the choice among `declare variant`s depends on the device.
tree device_variant(tree callee);

}  // namespace gangway::plugin
