// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "gcc-plugin/trees.h"

namespace gangway::plugin {

// Rewrites `(double)(a + b)` in the current function to work in double, where a and b are doubles
// widened to long double; likewise the other three operations.  The result is then rounded once
// and not twice.  One literal such as 0.5L, as in <random>, would otherwise keep code off the
// device.
void narrow_long_double();

}  // namespace gangway::plugin
