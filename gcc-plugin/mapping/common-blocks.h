// SPDX-License-Identifier: GPL-3.0-or-later
// An OpenMP region that uses a member of a common block copies the whole block in and out, even if
// a clause maps the member only `to`.
#pragma once

#include "gcc-plugin/gcc.h"

namespace gangway::plugin {

// If the statement is a region whose clauses name every member that it uses of some block, leaves
// it to those clauses to copy out.
void repair_common_blocks(gimple* statement);

}  // namespace gangway::plugin
