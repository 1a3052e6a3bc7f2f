// SPDX-License-Identifier: GPL-3.0-or-later
#include "nvptx-target/ir/diagnostic.h"

namespace gangway {

std::string diagnostic(const ir::Location& location, std::string_view kind,
                       const std::string& message) {
  std::string place = location.file ? *location.file : "gangway";
  if (location.line) place += ":" + std::to_string(location.line);
  if (location.column) place += ":" + std::to_string(location.column);
  return place + ": " + std::string(kind) + ": " + message;
}

}  // namespace gangway
