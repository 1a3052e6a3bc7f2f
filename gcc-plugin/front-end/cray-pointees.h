// SPDX-License-Identifier: GPL-3.0-or-later
// gfortran lets no clause name a Cray pointee, and gives a region only the integer that points to
// it.
#pragma once

#include "gcc-plugin/front-end/expressions.h"

namespace gangway::plugin {

// Maps those that the region uses as if they were other variables, unless the region sets the
// pointer or that is the device's already.  `before` gets what has to run ahead of it.
void map_cray_pointees(tree region, Block& before);

}  // namespace gangway::plugin
