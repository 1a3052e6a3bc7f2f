// SPDX-License-Identifier: GPL-3.0-or-later
// Fortran's directives as gfortran's parser reads them: in free or fixed form, with the files
// included and the macros expanded.
#pragma once

#include "gcc-plugin/gcc.h"

namespace gangway::plugin {

struct DirectiveText {
  // Its lines have the locations from `start` to just before `end`.
  location_t start = UNKNOWN_LOCATION;
  location_t end = UNKNOWN_LOCATION;
  // In lower case, with no sentinels, blanks or comments.
  std::string text;
};

// Has to be called just before the unit is parsed.
void read_directive_texts();

// In order.
std::span<const DirectiveText> directive_texts();
// Those of the lines by which a module has ended.
std::span<const location_t> module_ends();
// Empty if that line holds none.
std::string text_at(location_t directive);

// The names of a directive's constructs and clauses, with no arguments.
std::string outline_of(std::string_view text);
// Whether a clause lists the item.  Any clause will do for one with no name.
bool has_item(std::string_view text, std::string_view clause, std::string_view item);

}  // namespace gangway::plugin
