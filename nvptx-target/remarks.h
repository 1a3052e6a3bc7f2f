// SPDX-License-Identifier: GPL-3.0-or-later
// What -fopt-info-omp says about a program, gathered so that it comes out in the source's order.
#pragma once

#include <iosfwd>

#include "nvptx-target/ir/ir.h"

namespace gangway {

class Remarks {
 public:
  // A region's several kernels, or a template's instances, may each say the same.
  void add(const ir::Location& location, const std::string& message);
  [[nodiscard]] bool explains(const ir::Location& location) const;
  void print(std::ostream& out) const;

 private:
  using Place = std::tuple<std::string, unsigned, unsigned>;
  static Place place_of(const ir::Location& location);

  std::map<Place, std::vector<std::string>> lines_;
};

// The end of a remark on a sequential loop.
std::string advise(std::string_view directive);

}  // namespace gangway
