// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <stdexcept>
#include <string>

#include "nvptx-target/ir/ir.h"

namespace gangway {

// "file:line:column: kind: message", as GCC writes it.
std::string diagnostic(const ir::Location& location, std::string_view kind,
                       const std::string& message);

// The user's mistake.  what() is one or more whole diagnostics.
class CompileError : public std::runtime_error {
 public:
  using runtime_error::runtime_error;
  CompileError(const ir::Location& location, const std::string& message)
      : runtime_error(diagnostic(location, "error", message)) {}
};

// Our mistake.
class InternalError : public std::logic_error {
 public:
  using logic_error::logic_error;
};

}  // namespace gangway
