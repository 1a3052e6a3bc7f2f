// SPDX-License-Identifier: GPL-3.0-or-later
// An OpenMP region inside a lambda.  GCC has good clauses for the variables that stand for the
// captures.  But the body goes through the closure, whose clauses libgomp rejects if it holds
// references.
#pragma once

#include "gcc-plugin/gcc.h"

namespace gangway::plugin {

// Makes the body use those variables, where it can.  `closure` is the lambda's first parameter.
void bypass_closure(gomp_target* region, tree closure);

}  // namespace gangway::plugin
