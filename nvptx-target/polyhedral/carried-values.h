// SPDX-License-Identifier: GPL-3.0-or-later
// Rewrites the phis of a sequential loop that only seem to tie its iterations together.  Each of
// these leaves the blocks as they are.
#pragma once

#include "nvptx-target/analysis/loops.h"

namespace gangway::polyhedral {

// An integer or pointer that grows by an invariant is computed from the index.  Inner loops first.
void expand_inductions(const analysis::Loop& loop, const analysis::Loops& loops);

// The next two should see the outer loops first.  A value that is only read after the loop is
// stored by the last iteration, to a stack variable.
void store_last_values(const analysis::Loop& loop, const analysis::Loops& loops);

// A variable that iterations may set, all to one value, becomes an i1 that says whether any did.
void reduce_flags(const analysis::Loop& loop, const analysis::Loops& loops);

// A loop that runs a pointer up to a bound gets a counter, by which raise-loops knows it.  Returns
// whether it did.
bool count_pointer_steps(const analysis::Loop& loop, const analysis::Loops& loops);

}  // namespace gangway::polyhedral
