// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "nvptx-target/unit.h"

namespace gangway::polyhedral {

// Makes floating-point maxima and minima give what the sequential loop does, for NaNs and zeros
// too. `extremes` are `reduce`s from make_independent, those of outer loops first.
void make_extremes_exact(const Unit& unit, ir::Function& function,
                         const std::vector<ir::Value*>& extremes);

}  // namespace gangway::polyhedral
