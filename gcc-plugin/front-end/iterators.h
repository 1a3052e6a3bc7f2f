// SPDX-License-Identifier: GPL-3.0-or-later
// An OpenMP loop over a C++ class iterator counts with an integer.  Each iteration advances the
// iterator from where its thread left it, and GIMPLE no longer says which variable that is.
#pragma once

#include "gcc-plugin/gcc.h"

namespace gangway::plugin {

// Marks the iterators that have no clause, and those whose clause cannot copy them.
void mark_iterators(tree body);

// The marked ones that a loop's body uses and does not declare.
std::vector<tree> iterators_in(const gomp_for* loop);

}  // namespace gangway::plugin
