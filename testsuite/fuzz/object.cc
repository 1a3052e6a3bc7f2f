// SPDX-License-Identifier: GPL-3.0-or-later
// An object file, as far as mkoffload reads it.
#include "nvptx-target/driver/elf-file.h"
#include "nvptx-target/driver/ir-records.h"
#include "nvptx-target/driver/object-format.h"
#include "nvptx-target/ir/linker.h"
#include "testsuite/fuzz/target.h"

using namespace gangway;

void try_input(std::string_view input) try {
  driver::Sections sections = driver::read_excluded_sections(file_with(input));
  std::vector<ir::Module> modules;
  for (const driver::Record& record : driver::split_records(sections[driver::ir_section], "input"))
    modules.push_back(driver::parse_record(record, "input"));
  ir::undefined_names(modules);
  ir::link(std::move(modules), {});
} catch (const std::runtime_error&) {
  return;
}
