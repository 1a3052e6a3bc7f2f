// SPDX-License-Identifier: GPL-3.0-or-later
// Mends the clauses that GCC 12's gimplifier gets wrong for valid programs.
#pragma once

#include "gcc-plugin/gcc.h"

namespace gangway::plugin {

// Where an OpenMP region's variable stands for part of a common block or of *this, GCC has
// clauses for both, which contradict each other.
void repair_region(gomp_target* region);

// For any statement.  GCC drops a whole `declare` variable from `acc update`.
void repair_update(gimple* statement);

// GCC copies the event of a `detach` clause into its task before anything has set it, which the
// checker would report.
void clear_detached_events(gimple_seq* statements);

}  // namespace gangway::plugin
