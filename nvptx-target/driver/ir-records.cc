// SPDX-License-Identifier: GPL-3.0-or-later
#include "nvptx-target/driver/ir-records.h"

#include "nvptx-target/driver/object-format.h"
#include "nvptx-target/ir/diagnostic.h"
#include "nvptx-target/ir/text.h"
#include "nvptx-target/ir/verifier.h"

namespace gangway::driver {
namespace {

[[noreturn]] void damaged(const std::string& origin, const std::string& detail) {
  throw CompileError(ir::Location{}, "the device code in " + origin + " is damaged" + detail);
}

}  // namespace

std::vector<Record> split_records(std::string_view section, const std::string& origin) {
  std::vector<Record> records;
  while (!section.empty()) {
    const std::size_t name_end = section.find('\n');
    const std::size_t end = section.find('\0');
    if (end == std::string_view::npos || name_end > end) damaged(origin, "");
    records.push_back({section.substr(0, name_end), section.substr(0, end).substr(name_end + 1)});
    section.remove_prefix(end + 1);
  }
  return records;
}

ir::Module parse_record(const Record& record, const std::string& origin) {
  ir::Module module = ir::parse(record.text, origin);
  try {
    ir::verify(module, "parsing");
  } catch (const InternalError& error) {
    const std::string report = error.what();
    damaged(origin, ": " + report.substr(0, report.find('\n')));
  }
  const std::string unit(record.unit);
  for (auto& [name, function] : module.functions)
    function->host_key = qualified_key(unit, function->host_key);
  for (auto& [name, global] : module.globals)
    global.host_key = qualified_key(unit, global.host_key);
  return module;
}

}  // namespace gangway::driver
