// SPDX-License-Identifier: GPL-3.0-or-later
// Clauses for which gfortran names the wrong memory.
#pragma once

#include "gcc-plugin/gcc.h"

namespace gangway::plugin {

void repair_fortran_items(tree* body);

}  // namespace gangway::plugin
