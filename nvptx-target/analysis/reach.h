// SPDX-License-Identifier: GPL-3.0-or-later
// Which memory a region's code can reach.
#pragma once

#include "nvptx-target/image/image.h"
#include "nvptx-target/ir/ir.h"

namespace gangway::analysis {

// A pointer that is loaded may lead to managed or pinned memory, which the host sees too.  So the
// reach is known only if the runtime can find each such pointer, and no inline assembly has an
// effect.
image::Reach reach_of(const ir::Module& module, const ir::Function& plan);

}  // namespace gangway::analysis
