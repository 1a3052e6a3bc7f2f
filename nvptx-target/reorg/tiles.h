// SPDX-License-Identifier: GPL-3.0-or-later
// Flat loops whose reference groups pass through shared memory.
#pragma once

#include "nvptx-target/reorg/layout.h"

namespace gangway::reorg {

// The layouts with tiles that a function has beside its flat one, best first, each with the
// condition under which it pays.
std::vector<Layout> tiled_layouts(Unit& unit, const ir::Function& function, const Layout& flat,
                                  HostView& host);

void tile_over_grid(Launch& launch, const Layout& layout, const analysis::Loop& loop,
                    const analysis::Loops& loops);

}  // namespace gangway::reorg
