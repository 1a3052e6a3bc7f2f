// SPDX-License-Identifier: GPL-3.0-or-later
// The pointers in structures and descriptors, which OpenACC's directives are to make lead to the
// device's data.  libgomp ends the program in cases for which the standard asks for no action.
#pragma once

#include "gcc-plugin/gcc.h"

namespace gangway::plugin {

// Whether a clause attaches or detaches a member of a structure.
bool attaches_member(tree clause);
// For a clause on `p->member`, that `p`; else null.
tree pointer_to_parent(tree clause);

// For the body of a function, before its regions are lowered.
void repair_attachments(gimple_seq* body);

}  // namespace gangway::plugin
