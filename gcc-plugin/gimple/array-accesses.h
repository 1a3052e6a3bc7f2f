// SPDX-License-Identifier: GPL-3.0-or-later
// Finding every statement that touches the elements of one array.
#pragma once

#include "gcc-plugin/gimple/copies.h"

namespace gangway::plugin {

struct ArrayAccesses {
  StatementSet loads;
  StatementSet stores;
};

// Whether the statements do nothing with a pointer but load through it, and through what they
// derive.
bool only_loads_through(gimple_seq statements, tree pointer);

// Fails unless the statements do nothing with the array but load and store whole elements of this
// type, or update them with the atomic marker.
std::optional<ArrayAccesses> find_accesses(gimple_seq statements, const Object& array,
                                           tree element_type);

}  // namespace gangway::plugin
