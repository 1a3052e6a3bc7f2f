// SPDX-License-Identifier: GPL-3.0-or-later
// Which results outlive their block.  Only those have to be stored in their rows.
#pragma once

#include <vector>

#include "libgomp-plugin/cpu/ptx/program.h"

namespace gangway::runtime::cpu {

// For each instruction, bit i says that result i may be read by another block or by the scheduler.
std::vector<Mask> find_lasting_results(const Function& function);

}  // namespace gangway::runtime::cpu
