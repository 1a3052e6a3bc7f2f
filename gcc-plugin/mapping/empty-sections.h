// SPDX-License-Identifier: GPL-3.0-or-later
// Arrays and sections that turn out to be empty.  libgomp would map no bytes for one, and then find
// that mapping for any other such item, and for any pointer that it looks up.
#pragma once

#include "gcc-plugin/gcc.h"

namespace gangway::plugin {

// Has libgomp pass over each, or map a byte that stands for it.
void repair_empty_sections(gimple_seq* body);

}  // namespace gangway::plugin
