// SPDX-License-Identifier: GPL-3.0-or-later
// The items of data clauses that a pointer in memory leads to: `s.a[0:n]`, `p->a[0:n]`,
// `rows[i][0:n]` and `x%a`.  Each version of each front end has its own clauses for them.
#pragma once

#include "gcc-plugin/gcc.h"

namespace gangway::plugin {

struct StoredPointer {
  tree pointer;  // its place
  tree member;   // the same, or the Fortran descriptor or `class` container that it starts
  // For what the pointer leads to; or an `attach` or `detach` clause, if that is all there is.
  tree clause;

  [[nodiscard]] bool has_section() const;
};

// Takes their clauses out of a directive, but for those that pass `stays`.
std::vector<StoredPointer> take_stored_pointers(
    tree directive, const std::function<bool(const StoredPointer&)>& stays);

// The structure or array element that a place is part of, or else the variable.
tree holder_of(tree place);
// The pointer through which a place is reached; null if it is part of a variable.
tree base_pointer(tree place);
// For a pointer that is a member or an element, StoredPointer::member; else null.
tree member_with(tree pointer);
// The variable that the way to a place starts from; null if none.
tree root_variable(tree place);

}  // namespace gangway::plugin
