// SPDX-License-Identifier: GPL-3.0-or-later
// libgomp knows kinds of entries that no clause can ask for, and GCC crashes if it has to print a
// map clause of such a kind in a dump.  So the clause has a stand-in, a kind that means nothing on
// a region, until GCC has made its table of kinds from the clauses.
#pragma once

#include "gcc-plugin/gcc.h"

namespace gangway::plugin::stand_in {

// The entry's address is passed on as it is.
inline constexpr gomp_map_kind by_value = GOMP_MAP_LINK;
// The same, unless it is the address of something mapped.
inline constexpr gomp_map_kind translated_if_present = GOMP_MAP_DEVICE_RESIDENT;
// One private copy for the whole region.
inline constexpr gomp_map_kind firstprivate = GOMP_MAP_RELEASE;

// Puts the real kinds into the tables of a function that GCC has just lowered.
void replace_all(gimple_seq body);

}  // namespace gangway::plugin::stand_in
