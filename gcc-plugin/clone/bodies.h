// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "gcc-plugin/clone/preparation.h"

namespace gangway::plugin {

// The node whose body a call of `decl` runs, or null if that is not in sight.
cgraph_node* definition_of(tree decl);

// The device's copies of the unit's functions, which last as long as this object.  Their calls
// still name the originals.
class DeviceBodies {
 public:
  DeviceBodies() = default;
  DeviceBodies(const DeviceBodies&) = delete;
  DeviceBodies& operator=(const DeviceBodies&) = delete;
  ~DeviceBodies();

  // The optimised copy, or null for a function that GCC cannot copy.
  tree body(cgraph_node& original, Expansion expansion = Expansion::lowered);
  [[nodiscard]] bool has_copy(const cgraph_node& original) const;

 private:
  struct Copy {
    cgraph_node* node = nullptr;
    int size = 0;
    bool may_be_inlined = false;  // never before it is finished, which ends recursion
  };

  const Copy& copy(cgraph_node& original, Expansion expansion);
  std::vector<std::pair<gcall*, cgraph_node*>> choose_calls_to_inline();

  std::map<std::pair<unsigned, Expansion>, Copy> copies_;
};

}  // namespace gangway::plugin
