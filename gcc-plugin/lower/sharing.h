// SPDX-License-Identifier: GPL-3.0-or-later
// Moving what the iterations of an independent loop share into `storage`.  Left alone, GCC would
// turn it into registers, and lose which iteration stored what.
#pragma once

#include "gcc-plugin/lower/loop.h"

namespace gangway::plugin {

// Whether a statement calls an OpenACC routine that has parallel loops of its own.
bool calls_parallel_routine(gimple* statement);

// After each assignment to `variable`, stores it to `place` as well.
void repeat_assignments(gimple_seq* statements, tree variable, tree place);

// `body` has no directive left, and `loops` lists each of its loops after those inside it.  Fails
// if an OpenMP thread reads after a loop what it wrote there to a variable of its own.
[[nodiscard]] bool share_variables(gimple_seq* body, std::deque<Loop>& loops);

}  // namespace gangway::plugin
