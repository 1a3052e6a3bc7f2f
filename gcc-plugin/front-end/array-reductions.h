// SPDX-License-Identifier: GPL-3.0-or-later
// Gives Fortran's reducing intrinsics loops whose iterations can run in any order.
#pragma once

#include "gcc-plugin/gcc.h"

namespace gangway::plugin {

// `maxval` and `minval`.
void rewrite_extremes(tree* root);
// Those, `any`, `all`, `norm2` and flags that are joined by `.and.` or `.or.`.
void rewrite_reductions(tree* root);

}  // namespace gangway::plugin
