// SPDX-License-Identifier: GPL-3.0-or-later
// Recognises what gfortran expands array statements to.  The expansions are known by their
// variables, whose names hold a dot or start with an underscore, as no user's can.
#pragma once

#include "gcc-plugin/front-end/expressions.h"

namespace gangway::plugin {

inline bool is_named(tree node, std::string_view prefix) {
  return VAR_P(node) && DECL_NAME(node) &&
         std::string_view(IDENTIFIER_POINTER(DECL_NAME(node))).starts_with(prefix);
}

inline bool assigns(tree statement, std::string_view prefix) {
  return TREE_CODE(statement) == MODIFY_EXPR && is_named(TREE_OPERAND(statement, 0), prefix);
}

inline tree nothing() { return build_empty_stmt(UNKNOWN_LOCATION); }

using Statements = std::vector<tree*>;

inline Statements statements_of(tree list) {
  Statements result;
  if (TREE_CODE(list) == STATEMENT_LIST)
    for (auto at = tsi_start(list); !tsi_end_p(at); tsi_next(&at))
      result.push_back(tsi_stmt_ptr(at));
  return result;
}

}  // namespace gangway::plugin
