// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "nvptx-target/unit.h"

namespace gangway::ptx {

// Fills in a region's PTX and kernels from a unit that is legal and has no `loop` left.  Returns
// the kernels' functions, in the same order.
std::vector<const ir::Function*> emit(const Unit& unit, image::Region& region);

}  // namespace gangway::ptx
