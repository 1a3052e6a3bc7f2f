// SPDX-License-Identifier: GPL-3.0-or-later
#include "nvptx-target/remarks.h"

#include <algorithm>
#include <ostream>

#include "nvptx-target/ir/diagnostic.h"

namespace gangway {

Remarks::Place Remarks::place_of(const ir::Location& location) {
  return {location.file ? *location.file : "", location.line, location.column};
}

void Remarks::add(const ir::Location& location, const std::string& message) {
  std::vector<std::string>& lines = lines_[place_of(location)];
  std::string line = diagnostic(location, "optimized", message);
  if (std::ranges::find(lines, line) == lines.end()) lines.push_back(std::move(line));
}

bool Remarks::explains(const ir::Location& location) const {
  return lines_.contains(place_of(location));
}

void Remarks::print(std::ostream& out) const {
  for (const auto& [place, lines] : lines_) {
    // The user can do nothing about the loops of the device library.
    if (std::get<std::string>(place).starts_with("nvptx-target/device-lib/")) continue;
    for (const std::string& line : lines) out << line << '\n';
  }
}

std::string advise(std::string_view directive) {
  return "; if its iterations are independent, use '" + std::string(directive) + "'";
}

}  // namespace gangway
