// SPDX-License-Identifier: GPL-3.0-or-later
// Which OpenMP regions can run as gang, worker and vector loops.
#pragma once

#include "gcc-plugin/gcc.h"

namespace gangway::plugin {

// The first statement that can tell how many teams and threads there are, or makes them wait for
// one another inside a loop; null if none.  What threads keep in their private variables is checked
// while lowering.
const gimple* find_misfit(const gomp_target* region);

// Whether a region without `teams` is nothing but one parallel loop that can go to all gangs.
bool is_one_parallel_loop(const gomp_target* region);

// Whether a `parallel` construct is written as one directive with the loop inside it.
bool is_combined_with_loop(const gimple* parallel);

// Whether it is `single` or `master`, which only say that their body runs once.
bool is_for_one_thread(const gimple* statement);
bool is_barrier(const gimple* statement);

// Whether a statement calls omp_is_initial_device, in any language.
bool asks_for_initial_device(const gimple* statement);

}  // namespace gangway::plugin
