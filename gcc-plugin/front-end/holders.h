// SPDX-License-Identifier: GPL-3.0-or-later
// The structures and array elements that hold the pointers of stored-pointers.h.  A region needs
// them on the device, to get from its variables to the sections.
#pragma once

#include "gcc-plugin/front-end/expressions.h"
#include "gcc-plugin/front-end/stored-pointers.h"
#include "gcc-plugin/gimple/statements.h"

namespace gangway::plugin {

// Maps them as by `copy`, except that a part may be present.
class Holders {
 public:
  // `out` gets what has to run before the region.  The last two are as in device-queries.h.
  Holders(tree region, std::span<const StoredPointer> items, Block& out, tree is_offloading,
          tree device);

  // Returns whether the member will be on the device, which it need not be if the region gets to
  // the section in some other way.
  bool map_way_to(tree member);
  // Gives the region its new clauses.
  void finish();

 private:
  // All that is reached through one pointer has to be in one piece.
  struct Range {
    tree pointer;
    tree first;  // holder
    tree bias;   // from where the pointer points
    tree bytes;
  };

  void map_holder(tree holder);
  void add_to_range(tree pointer, tree holder);

  tree region_;
  std::span<const StoredPointer> items_;
  Block& out_;
  tree is_offloading_;
  tree device_;
  VariableSet used_;
  VariableSet named_;
  VariableSet variables_;
  std::vector<Range> ranges_;
};

// If a directive maps other members of the structure by themselves, makes this one of them.
// Returns whether it has added a clause.
bool map_with_siblings(tree directive, tree member);

// For `p->member` in C or C++, the variable `p`; else null.
tree pointer_to_parent(tree member);
// Maps what those of the pointers lead to that a region uses and does not name.
void map_parents(tree region, const VariableSet& pointers);

}  // namespace gangway::plugin
