// SPDX-License-Identifier: GPL-3.0-or-later
// GCC deals out a static schedule in the type of the loop's index.  That must hold the number of
// teams or threads, and with chunks the trip count and a chunk for each of them as well.
#pragma once

#include "gcc-plugin/gcc.h"

namespace gangway::plugin {

// Gives a `long` index to each OpenMP loop whose own may not do.  One that can have none, and whose
// own has 8 bits, is refused.
void widen_indexes(gimple_seq* statements);

}  // namespace gangway::plugin
