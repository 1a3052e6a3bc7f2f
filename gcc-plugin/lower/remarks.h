// SPDX-License-Identifier: GPL-3.0-or-later
// What -fopt-info-omp says while compiling, of things that the IR no longer shows.
#pragma once

#include "gcc-plugin/gcc.h"

namespace gangway::plugin {

// Once the region's clauses are final.
void remark_on_implicit_copies(const gomp_target* region);

// `cause` is the first statement that does not fit gang, worker and vector loops.
void remark_on_own_threads(const gomp_target* region, const gimple* cause);

}  // namespace gangway::plugin
