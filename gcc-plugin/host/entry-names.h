// SPDX-License-Identifier: GPL-3.0-or-later
// What the user calls the data in each entry of a directive's tables, for the checker's findings.
#pragma once

#include "gcc-plugin/gcc.h"

namespace gangway::plugin {

class EntryNames {
 public:
  // The function is in SSA form, and has not been optimised.
  explicit EntryNames(function* host);

  // The names for libgomp's table of host addresses, each ended by a comma.  Some may be empty.
  [[nodiscard]] std::string of(tree addresses) const;

 private:
  std::string name_of(tree value, unsigned& steps) const;

  // For the tables' fields, and for the descriptors that gfortran makes of sections.
  std::map<tree, std::string> known_;
};

}  // namespace gangway::plugin
