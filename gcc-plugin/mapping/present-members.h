// SPDX-License-Identifier: GPL-3.0-or-later
// A structure that a region copies may have member pointers whose sections an
// earlier directive has mapped by themselves.  Its other pointers stay as they are, since the
// region may compare them.
#pragma once

#include "gcc-plugin/gimple/emitter.h"

namespace gangway::plugin {

// Attaches those for as long as the region runs, if the structure was absent.  Also puts every
// attachment after all else, since libgomp goes by the order of the clauses.  `host` gets what has
// to run before the launch.  `structures` are those that it copies and that no clause shows.
void attach_present_members(gomp_target* region, std::vector<tree> structures, Emitter& host);

}  // namespace gangway::plugin
