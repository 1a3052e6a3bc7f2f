// SPDX-License-Identifier: GPL-3.0-or-later
// Reads the records of an ir_section (see object-format.h).
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "nvptx-target/ir/ir.h"

namespace gangway::driver {

struct Record {
  std::string_view unit;
  std::string_view text;
};

// `origin` names the file in diagnostics.  Both raise CompileError.
std::vector<Record> split_records(std::string_view section, const std::string& origin);
// The module is verified, and its host keys are qualified by its unit.
ir::Module parse_record(const Record& record, const std::string& origin);

}  // namespace gangway::driver
