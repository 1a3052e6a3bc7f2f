// SPDX-License-Identifier: GPL-3.0-or-later
// Fortran's assumed-shape and pointer arrays, which may have gaps.
#pragma once

#include "gcc-plugin/gcc.h"

namespace gangway::plugin {

// GCC maps the last stride times the last extent, which runs past the end of an array such as
// a(2:9, :), and so past that of its parent on the device.  This cuts the range at the last
// element, wherever no later directive can expect GCC's.  It also stretches the range of a pointer
// to components.  An array that runs backwards gets a negative size, which the runtime reports.
void trim_strided_arrays(gimple_seq* body);

}  // namespace gangway::plugin
