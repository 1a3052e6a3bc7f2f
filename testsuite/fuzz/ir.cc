// SPDX-License-Identifier: GPL-3.0-or-later
// IR text that parses and verifies must print as text that does too, and must link or be refused.
#include "nvptx-target/ir/diagnostic.h"
#include "nvptx-target/ir/linker.h"
#include "nvptx-target/ir/text.h"
#include "nvptx-target/ir/verifier.h"
#include "testsuite/fuzz/target.h"

using namespace gangway;

void try_input(std::string_view input) {
  std::vector<ir::Module> modules;
  try {
    ir::verify(modules.emplace_back(ir::parse(input, "input")), "parsing");
  } catch (const CompileError&) {
    return;
  } catch (const InternalError&) {
    return;
  }
  const std::string text = ir::print(modules.front());
  ir::verify(modules.emplace_back(ir::parse(text, "printed")), "printing");
  CHECK(ir::print(modules.back()) == text);
  try {
    ir::verify(ir::link(std::move(modules), {}), "linking");
  } catch (const CompileError&) {
    return;
  }
}
