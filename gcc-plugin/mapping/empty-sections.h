// SPDX-License-Identifier: GPL-3.0-or-later
// Arrays and sections that turn out to be empty.  libgomp would map no bytes for one, and then find
// that mapping for any other such item, and for any pointer that it looks up.
#pragma once

#include "gcc-plugin/gcc.h"

namespace gangway::plugin {

// Has libgomp pass over each, or map a byte that stands for it.
void repair_empty_sections(gimple_seq* body);

// The bias that a pointer's clause had before, which is often a constant.  It will do where libgomp
// does not look the pointer up, as any pointer but null serves an empty array.
tree plain_bias(tree pointer);

}  // namespace gangway::plugin
