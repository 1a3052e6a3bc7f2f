// SPDX-License-Identifier: GPL-3.0-or-later
// Gives the items of stored-pointers.h one meaning, with every GCC and in both models:
//
//   - A data directive maps only the section.  It attaches the pointer if that is on the device
//     afterwards, and detaches it if it is attached.
//   - A region also maps the way to the pointer, where it uses that and no clause names it.
//
// The new clauses name temporaries, in which the gimplifier finds nothing to rearrange.
#pragma once

#include "gcc-plugin/gcc.h"

namespace gangway::plugin {

// For the body of a function that has just been parsed.
void rewrite_attachments(tree* body);

}  // namespace gangway::plugin
