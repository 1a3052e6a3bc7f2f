// SPDX-License-Identifier: GPL-3.0-or-later
// GCC crashes on a variable that a construct's clauses name twice, where its front end has
// not noticed.
#pragma once

#include "gcc-plugin/gcc.h"

namespace gangway::plugin {

// That is an error, unless GCC has added one of the clauses, which then goes.
void check_repeated_variables(tree* body);

}  // namespace gangway::plugin
