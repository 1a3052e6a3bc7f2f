// SPDX-License-Identifier: GPL-3.0-or-later
// The OpenMP loops of a region that go over pointers or C++ iterators.
#pragma once

#include "gcc-plugin/gcc.h"

namespace gangway::plugin {

// GCC takes the address of an array's element for a constant bound, and crashes once it is mapped.
void evaluate_pointer_bounds(tree region);

// A loop over a class iterator counts with an integer.  Each iteration advances the iterator from
// where its thread left it, and GIMPLE no longer says which variable that is.  So this marks those
// that have no clause, and those whose clause cannot copy them.
void mark_iterators(tree region);

// Whether a copy of its bytes will not do.
bool has_own_copying(tree iterator);

// The marked ones that a loop's body uses and does not declare.
std::vector<tree> iterators_in(const gomp_for* loop);

}  // namespace gangway::plugin
