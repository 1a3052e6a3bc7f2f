// SPDX-License-Identifier: GPL-3.0-or-later
// What the translation needs to know about a function's rows.
#pragma once

#include "libgomp-plugin/cpu/ptx/liveness.h"

namespace gangway::runtime::cpu {

// For each instruction, bit i says that result i may be read by another block or by the scheduler.
// Only those have to be stored in their rows.
std::vector<Mask> find_lasting_results(const Function& function);

// The rows that depend on a thread's position.  This ignores branches, so it is only a guess that
// the others hold the same value in all lanes.
RowSet guess_varying_rows(const Function& function);

}  // namespace gangway::runtime::cpu
