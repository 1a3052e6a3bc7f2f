// SPDX-License-Identifier: GPL-3.0-or-later
// For a member of *this in a sharing clause, C++ makes an alias: a variable that stands for it.
#pragma once

#include "gcc-plugin/gcc.h"

namespace gangway::plugin {

// For a member of *this or an alias of one, its field; else null.
tree own_member(tree item);

// The clause that gives `this` its value in an OpenMP region; null if none.
tree clause_for_this(tree region);
// C++ does not map *this for an OpenMP region in which only a lambda uses it.
void map_captured_this(tree region);
// In a static member function, C++ takes the placeholder in a constructor's call for `this`.
void drop_dummy_this(tree region);
// GCC crashes on its own clause for `this` if aliases have taken all that the region used it for.
void name_unused_this(tree region);

// C++ attaches a pointer member to what is present, even if a clause is about to map its section.
// It does so for the vtable pointer too, which leaves that null.
void drop_needless_lookups(tree region);

// In a template, the alias of a base's member may be used for the rest of the function, undeclared,
// and then in the next function.
void confine_stray_aliases(tree* body);

// A `shared` clause gets an alias of its own, which nothing declares or uses.  The region may be a
// template's.
void drop_shared_aliases(tree region);

// The aliases that an OpenMP region's inner constructs declare would not find the device's members.
// They become the region's, as those of a combined construct are.
void lift_member_aliases(tree region);

}  // namespace gangway::plugin
