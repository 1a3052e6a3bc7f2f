// SPDX-License-Identifier: GPL-3.0-or-later
// An assignment to a whole allocatable array may free it, which the device cannot do to an array of
// the host's.
#pragma once

#include "gcc-plugin/gcc.h"

namespace gangway::plugin {

// Has the assignments of intrinsics' results keep the storage of an array whose shape fits.
void keep_array_storage(tree* root);

// Refuses to reallocate the host's arrays in a `kernels` region, so that their bounds are known
// ahead; and makes loops of its shifts.
void forbid_reallocations(tree directive);

}  // namespace gangway::plugin
