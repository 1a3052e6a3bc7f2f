// SPDX-License-Identifier: GPL-3.0-or-later
#include "gcc-plugin/translate/locations.h"

#include "nvptx-target/ir/diagnostic.h"

// clang-format off
#include "file-prefix-map.h"
// clang-format on

namespace gangway::plugin {
namespace {

// The outermost block of each inlined function around a place, from the inside out.
std::vector<tree> inlined_scopes(location_t location) {
  std::vector<tree> scopes;
  for (tree block = LOCATION_BLOCK(location); block && TREE_CODE(block) == BLOCK;
       block = BLOCK_SUPERCONTEXT(block))
    if (inlined_function_outer_scope_p(block)) scopes.push_back(block);
  return scopes;
}

}  // namespace

ir::Location location_of(location_t location) {
  if (in_system_header_at(location))
    for (tree scope : inlined_scopes(location))
      if (in_system_header_at(location)) location = BLOCK_SOURCE_LOCATION(scope);
  if (RESERVED_LOCATION_P(LOCATION_LOCUS(location))) return {};
  const expanded_location place = expand_location(location);
  if (!place.file) return {};
  return {ir::intern(remap_debug_filename(place.file)), static_cast<unsigned>(place.line),
          static_cast<unsigned>(place.column)};
}

std::string inlining_notes(location_t location) {
  std::string notes;
  for (tree scope : inlined_scopes(location)) {
    tree callee = block_ultimate_origin(scope);
    if (!callee || TREE_CODE(callee) != FUNCTION_DECL || DECL_IN_SYSTEM_HEADER(callee)) continue;
    const std::string name = lang_hooks.decl_printable_name(callee, 1);
    notes += "\n" + diagnostic(location_of(BLOCK_SOURCE_LOCATION(scope)), "note",
                               "in '" + name + "', called from here");
  }
  return notes;
}

}  // namespace gangway::plugin
