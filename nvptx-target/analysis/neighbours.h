// SPDX-License-Identifier: GPL-3.0-or-later
// Accesses that can be made together.
#pragma once

#include "nvptx-target/analysis/aliasing.h"

namespace gangway::analysis {

using Accesses = std::vector<ir::Value*>;

// Cuts a block's plain stores and blind updates into runs, in the block's order.  The members of a
// run can be put off until its last, and made in any order.
std::vector<Accesses> write_runs(const ir::Block& block, Aliasing& aliasing);

// Sorts accesses into rows, in which each begins where the one before it ends.  Those with a
// predicate, and all but one of those that have the same address, are left out.
std::vector<Accesses> rows_of(const Accesses& accesses, Aliasing& aliasing);

}  // namespace gangway::analysis
