// SPDX-License-Identifier: GPL-3.0-or-later
// Fortran's directives as the source has them, in free or fixed form.
#pragma once

#include "gcc-plugin/gcc.h"

namespace gangway::plugin {

struct DirectiveText {
  int first_line = 0;
  int last_line = 0;
  // In lower case, with no sentinels, blanks or comments.  Macros are not expanded, and `#` stands
  // for a preprocessor's line in the middle.
  std::string text;
};

// In order.  None if the file cannot be read.
const std::vector<DirectiveText>& directives_in(const char* file);
// Empty if that line holds none, as when another program made the source.
std::string text_at(location_t directive);

// The names of a directive's constructs and clauses, with no arguments.
std::string outline_of(std::string_view text);
// Whether a clause lists the item.  Any clause will do for one with no name.
bool has_item(std::string_view text, std::string_view clause, std::string_view item);

}  // namespace gangway::plugin
