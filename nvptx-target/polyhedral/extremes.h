// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "nvptx-target/analysis/loops.h"

namespace gangway::polyhedral {

// Makes a floating-point maximum or minimum give a NaN, in any order, if the sequential loop does.
// `chain` has the loop's `reduce`, and then all in the loop that depends on it.
void keep_nans(const analysis::Loop& loop, const std::vector<ir::Value*>& chain);

}  // namespace gangway::polyhedral
