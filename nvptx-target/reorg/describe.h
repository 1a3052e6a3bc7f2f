// SPDX-License-Identifier: GPL-3.0-or-later
// The remarks on a kernel: what runs each loop, and which accesses scatter.
#pragma once

#include <span>

#include "nvptx-target/reorg/layout.h"

namespace gangway::reorg {

// Describes the last layout, which is the usual one, and names the vector lengths of the others.
void describe_layouts(const Unit& unit, std::span<const Layout> layouts);

}  // namespace gangway::reorg
